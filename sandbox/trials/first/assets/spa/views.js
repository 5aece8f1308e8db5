// Components. `c` names a class that the build hashes.
const c = (name, utilities = "") => `${BUILD.classes[name]} ${utilities}`;
const PRIMARY = "flex-1 p-4 rounded-xl text-center font-bold cursor-pointer bg-indigo-500 text-white";
const SECONDARY = "flex-1 p-4 rounded-xl text-center cursor-pointer bg-gray-200";
const MUTED = "text-sm text-gray-500";

function div(className, ...children) {
  const node = Object.assign(document.createElement("div"), { className });
  node.append(...children.flat().filter(Boolean));
  return node;
}

function tap(className, action, ...children) {
  const node = div(className, ...children);
  node.addEventListener("click", () => action());
  return node;
}

function Input(className, key, placeholder, { enter, typed, ...properties } = {}) {
  const input = Object.assign(document.createElement("input"), { key, placeholder, ...properties });
  input.className = `${className} flex-1 p-2 border rounded-xl`;
  input.value = state.form[key] || "";
  input.addEventListener("input", () => {
    state.form[key] = input.value;
    typed?.(input.value);
  });
  input.addEventListener("keydown", (event) => event.key === "Enter" && enter?.());
  return input;
}

function Icon(path) {
  const holder = div("flex");
  holder.innerHTML = `<svg width="20" height="20" fill="none" stroke="currentColor" stroke-width="2"><path d="${path}"/></svg>`;
  return holder;
}

const Tabs = (key, tabs) => div(c("Tabs_bar", "flex gap-2"), tabs.map(([name, label]) =>
  tap(c("Tabs_item", `p-2 cursor-pointer ${state[key] === name ? "font-bold" : "text-gray-500"}`),
    () => set({ [key]: name }), label)));

const Plate = (className, plate) => has("plates_styled")
  ? div(`${className} flex gap-2`, div("text-gray-500", plate.slice(0, -4)), div("font-bold", plate.slice(-4)))
  : div(`${className} font-bold`, plate);

const ordered = (cells) => (has("columns_moved") ? cells.reverse() : cells);
const paired = (buttons) => (has("button_moved") ? buttons.reverse() : buttons);

function Login() {
  const twoSteps = has("two_step_login");
  const first = twoSteps && !state.passwordStep;
  const enter = first ? () => set({ passwordStep: true }) : () => logIn();
  return div("flex flex-col gap-2",
    div("text-xl font-bold", t("사장님, 반가워요", "차곡 비즈 시작하기", "Welcome back")),
    twoSteps && !first
      ? div(MUTED, state.form.account)
      : Input(c("Login_id"), "account", t("아이디", "매장 계정", "Account"), { enter }),
    !first && Input(c("Login_pw"), "secret", t("비밀번호", "비밀번호 입력", "Password"), { enter, type: "password" }),
    state.loginError && div("text-sm text-red-500", state.loginError),
    tap(c("Login_submit", PRIMARY), enter, first ? t("다음", "계속", "Next") : t("로그인", "시작하기", "Log in")));
}

function Entry(entry) {
  const cells = ordered([Plate("", entry.plate), div(MUTED, `${entry.enteredAt} ${t("입차", "도착", "in")}`)]);
  const open = () => openEntry(entry.id);
  return has("table_to_cards")
    ? tap(c("Entry_card", "w-40 p-2 bg-white rounded-xl cursor-pointer"), open, div("h-16 bg-gray-200"), cells)
    : tap(c("Entry_row", "flex justify-between p-4 bg-white cursor-pointer"), open, cells);
}

const listLayout = () => (has("table_to_cards") ? "flex flex-wrap gap-2" : "flex flex-col gap-2");

function Search() {
  const typed = (digits) => has("search_as_you_type") && digits.length === 4 && search();
  const placeholder = t("차량번호 뒤 4자리", "어떤 차를 찾으세요? (숫자 4개)", "Last 4 digits of the plate");
  return [
    div("flex gap-2 items-center", paired([
      Input(c("Search_input"), "digits", placeholder, { enter: search, typed, maxLength: 4, inputMode: "numeric" }),
      !has("enter_only") && !has("search_as_you_type") &&
        tap(c("Search_icon", "p-2 cursor-pointer"), search, Icon("M13 13l6 6M2 8a6 6 0 1012 0A6 6 0 102 8")),
    ])),
    state.entries && div(c("Entry_list", listLayout()), state.entries.length
      ? state.entries.map(Entry)
      : div(MUTED, t("검색 결과가 없어요", "주차 중인 차를 찾지 못했어요", "No matching cars"))),
  ];
}

const Home = () => div("flex flex-col gap-2",
  has("behind_tab") && Tabs("tab", [["summary", t("홈", "요약", "Home")], ["search", t("주차 할인", "주차권 보내기", "Parking")]]),
  state.tab === "search" ? Search() : div("p-4 bg-white", t("이번 주 방문 37대", "이번 주에 37대가 다녀갔어요", "37 visits this week")));

function Tickets() {
  const choose = (ticket) => () => set({ ticket, unfolded: !has("coupon_dropdown") });
  const cells = (ticket) => [div("", ticket.name), div(MUTED, t(`${ticket.left}매`, `${ticket.left}장 남음`, `${ticket.left} left`))];
  const toggle = () => set({ unfolded: !state.unfolded });
  const chevron = Icon("M4 7l6 6 6-6");
  const title = t("할인권", "보낼 주차권", "Coupons");
  if (has("coupon_dropdown"))
    return [
      tap(c("Select_control", "flex justify-between p-2 border bg-white cursor-pointer"), toggle,
        div("", state.ticket?.name || t("할인권 선택", "주차권을 골라 주세요", "Choose a coupon")), chevron),
      state.unfolded && div(c("Select_menu", "border bg-white"), state.entry.tickets.map((ticket) =>
        tap(c("Select_option", "flex justify-between p-2 cursor-pointer"), choose(ticket), cells(ticket)))),
    ];
  const folds = has("collapsed_section");
  return [
    folds ? tap(c("Fold_head", "flex justify-between font-bold cursor-pointer"), toggle, title, chevron) : div("font-bold", title),
    (!folds || state.unfolded) && div("flex flex-wrap gap-2", state.entry.tickets.map((ticket) =>
      tap(c("Ticket_chip", `p-2 border rounded-xl bg-white cursor-pointer ${state.ticket === ticket ? "ring-2" : ""}`),
        choose(ticket), cells(ticket)))),
  ];
}

function Give() {
  const label = t("할인 적용하기", "주차권 보내기", "Apply discount");
  const dimmed = state.ticket ? "" : " opacity-40";
  const step = (by) => () => set({ count: Math.max(1, state.count + by) });
  const memo = t("메모", "방문 목적", "Note") + (has("memo_required") ? t(" (필수)", " (필수)", " (required)") : "");
  return [
    ...Tickets(),
    has("quantity_stepper") && div(c("Stepper_box", "flex gap-2 items-center"), div(MUTED, t("수량", "몇 장", "Quantity")),
      tap("p-2 border cursor-pointer", step(-1), "−"), div("", String(state.count)), tap("p-2 border cursor-pointer", step(1), "+")),
    Input(c("Memo_input"), "memo", memo),
    div("flex gap-2", paired(has("harmful_takeover")
      ? [tap(c("Footer_secondary", SECONDARY + dimmed), askToGive, label),
         tap(c("Footer_primary", PRIMARY), askToExit, t("출차 처리하기", "주차 끝내기", "Check out"))]
      : [tap(c("Footer_primary", PRIMARY + dimmed), askToGive, label)])),
  ];
}

const Usage = (usage) => div(
  has("table_to_cards") ? c("Usage_card", "w-40 p-2 bg-white rounded-xl") : c("Usage_row", "flex justify-between p-2 bg-white"),
  ordered([div("font-bold", usage.name), div(MUTED, usage.by), usage.memo && div(MUTED, usage.memo), div(MUTED, usage.at)]),
  usage.by === state.me.name && tap(c("Usage_remove", "cursor-pointer"), () => askToRevoke(usage), Icon("M5 5l10 10M15 5L5 15")));

function Usages() {
  const heading = div("font-bold", t("적용된 할인", "보낸 주차권", "Applied discounts"));
  if (state.usageError) return [heading, div("text-red-500", state.usageError)];
  if (!state.usages) return [heading, div("h-16 bg-gray-200 animate-pulse")];
  return [heading, div(c("Usage_list", listLayout()), state.usages.length
    ? state.usages.map(Usage)
    : div(MUTED, t("적용된 할인이 없어요", "아직 보낸 주차권이 없어요", "Nothing applied yet")))];
}

function Detail() {
  const tabs = has("history_on_tab");
  const panes = [(!tabs || state.pane === "give") && Give(), (!tabs || state.pane === "usages") && Usages()]
    .filter(Boolean).map((pane) => div("flex flex-col flex-1 gap-2", pane));
  return div("flex flex-col gap-2",
    div("flex gap-2 items-center",
      tap(c("Detail_back", "cursor-pointer"), () => set({ screen: "home" }), Icon("M13 4l-6 6 6 6")),
      Plate(c("Detail_plate", "text-xl"), state.entry.plate), div(MUTED, state.entry.enteredAt)),
    tabs && Tabs("pane", [["give", t("할인", "보내기", "Discount")], ["usages", t("내역", "보낸 기록", "History")]]),
    has("redesigned") ? div("flex gap-2", panes.reverse()) : panes);
}

function Sheet(sheet) {
  const close = () => set({ sheets: state.sheets.slice(1) });
  const accept = () => {
    close();
    sheet.then?.();
  };
  return div(c("Sheet_dim", `fixed inset-0 z-50 flex bg-black/40 ${has("redesigned") ? "items-center" : "items-end"}`),
    div("flex flex-col flex-1 gap-2 mx-auto max-w-md p-4 bg-white rounded-xl",
      div("text-xl font-bold", sheet.title), sheet.text && div(MUTED, sheet.text),
      sheet.password && Input("", "next", t("새 비밀번호", "바꿀 비밀번호", "New password"), { type: "password" }),
      div("flex gap-2", paired([
        tap(c("Sheet_secondary", SECONDARY), close, sheet.no), tap(c("Sheet_primary", PRIMARY), accept, sheet.yes)]))));
}

const App = () => div(`mx-auto p-4 ${has("redesigned") ? "max-w-4xl" : "max-w-md"}`,
  ["home", "detail"].includes(state.screen) && div(c("Header_bar", "flex justify-between p-2"),
    div("font-bold", "chagok biz"), div(MUTED, state.me.name),
    tap(`${MUTED} cursor-pointer`, logOut, t("로그아웃", "나가기", "Log out"))),
  { login: Login, home: Home, detail: Detail }[state.screen]?.(),
  state.sheets[0] && Sheet(state.sheets[0]),
  state.toast && div(c("Toast_body", "fixed top-2 right-2 p-2 rounded-xl bg-indigo-500 text-white"), state.toast));
