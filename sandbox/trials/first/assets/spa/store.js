// State, calls and actions. Every change of state draws the page again.
const has = (flag) => BUILD.flags.includes(flag);
const t = (original, reworded, english) =>
  has("labels_english") ? english : has("labels_reworded") ? reworded : original;
const state = { screen: "boot", sheets: [], form: {} };

function set(change) {
  Object.assign(state, change);
  const focused = document.activeElement.key;
  document.getElementById("__app").replaceChildren(App());
  [...document.querySelectorAll("input")].find((input) => input.key === focused)?.focus();
}

async function call(operation, values = {}, method = "POST") {
  const fields = Object.fromEntries(Object.entries(values).map(([k, v]) => [BUILD.fields[k] || k, v]));
  const headers = { "Content-Type": "application/json" };
  if (localStorage.token) headers.Authorization = `Bearer ${localStorage.token}`;
  const post = (path, body) => fetch(`${BUILD.api}/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  let reply, answer;
  try {
    if (has("single_endpoint")) reply = await post("rpc", { op: operation, ...fields });
    else if (method === "POST") reply = await post(operation, fields);
    else reply = await fetch(`${BUILD.api}/${operation}?${new URLSearchParams(fields)}`, { headers });
    answer = await reply.json();
  } catch {
    throw { message: t("일시적인 오류가 발생했어요.", "요청에 실패했어요.", "Something went wrong.") };
  }
  if (reply.status === 401) logOut();
  if (!answer.success) throw answer.error;
  return answer.data;
}

function toast(text) {
  set({ toast: text });
  setTimeout(() => {
    state.toast = "";
    document.querySelector(".top-2")?.remove();
  }, 2500);
}
const report = (error) => toast(error.message);
const ask = (sheet) => set({ sheets: [sheet, ...state.sheets] });

function logOut() {
  delete localStorage.token;
  set({ screen: "login", form: {}, sheets: [], passwordStep: false });
}

async function start() {
  if (!localStorage.token) return logOut();
  try {
    const me = await call("me", {}, "GET");
    const tab = has("behind_tab") ? "summary" : "search";
    set({ screen: "home", me, tab, entries: null, form: {}, sheets: interruptions() });
  } catch (error) {
    report(error);
  }
}

async function logIn(force) {
  const { account = "", secret = "" } = state.form;
  try {
    localStorage.token = (await call("auth/token", { account, secret, ...(force && { force }) })).accessToken;
    state.loginError = "";
    start();
  } catch (error) {
    if (error.code === "IN_USE") ask({ title: error.message, yes: "확인", no: "취소", then: () => logIn(true) });
    else set({ loginError: error.message });
  }
}

const search = () =>
  call("entries", { digits: state.form.digits || "" }, "GET").then((entries) => set({ entries }), report);

async function openEntry(entryId) {
  try {
    const entry = await call("entry", { entryId }, "GET");
    set({ screen: "detail", entry, usages: null, usageError: "", ticket: null, count: 1, pane: "give", unfolded: false });
    loadUsages();
  } catch (error) {
    report(error);
  }
}

const loadUsages = () =>
  call("usages", { entryId: state.entry.id }, "GET").then(
    (usages) => set({ usages, usageError: "" }),
    (error) => set({ usages: null, usageError: error.message }),
  );

async function give() {
  const values = { entryId: state.entry.id, ticketId: state.ticket.id, memo: state.form.memo || "" };
  if (has("quantity_stepper")) values.count = state.count;
  try {
    await call("usages/create", values);
    state.ticket = null;
    toast(t("할인을 적용했어요.", "주차권을 보냈어요.", "Discount applied."));
    loadUsages();
  } catch (error) {
    report(error);
  }
}

function askToGive() {
  if (!state.ticket) return;
  if (has("memo_required") && !state.form.memo)
    return toast(t("메모를 입력해 주세요.", "방문 목적을 적어 주세요.", "A note is required."));
  const no = t("취소", "아니요", "Cancel");
  const billing = () => ask({
    title: t("이용 금액은 다음 달에 청구돼요.", "월말에 함께 정산돼요.", "This goes on next month's bill."),
    text: t("계속 진행할까요?", "이대로 진행할까요?", "Continue?"),
    yes: t("계속", "진행하기", "Continue"), no, then: give,
  });
  const next = has("confirmation_added") ? billing : give;
  if (has("confirmation_removed")) return next();
  ask({
    title: t("할인을 적용할까요?", "주차권을 보낼까요?", "Apply this discount?"),
    text: `${state.entry.plate} · ${state.ticket.name}`,
    yes: t("적용", "보내기", "Apply"), no, then: next,
  });
}

const askToExit = () => ask({
  title: t("출차 처리할까요?", "주차를 종료할까요?", "End this parking session?"),
  text: state.entry.plate, yes: t("확인", "네", "OK"), no: t("취소", "아니요", "Cancel"),
  then: () => call("entry/exit", { entryId: state.entry.id }).then(start, report),
});

const askToRevoke = (usage) => ask({
  title: t("할인을 취소할까요?", "주차권을 회수할까요?", "Remove this discount?"),
  text: usage.name, yes: t("확인", "네", "OK"), no: t("닫기", "아니요", "Keep"),
  then: () => call("usages/revoke", { usageId: usage.id }).then(loadUsages, report),
});

const interruptions = () => [
  has("notice_modal") && {
    title: t("새 기능이 나왔어요", "업데이트 소식", "What's new"),
    text: t("월별 사용 내역을 엑셀로 받아 보세요.", "정산서를 메일로 받을 수 있어요.", "Monthly reports can be exported."),
    yes: t("알겠어요", "좋아요", "Got it"), no: t("오늘은 그만 보기", "그만 볼래요", "Not today"),
  },
  has("password_nag") && {
    title: t("비밀번호를 바꿀 때가 됐어요", "계정을 안전하게 지켜요", "Time for a new password"), password: true,
    yes: t("지금 변경", "바꾸기", "Change now"), no: t("다음에 할게요", "건너뛰기", "Skip"),
    then: () => call("me/password", { next: state.form.next || "" }).catch(report),
  },
  has("terms_prompt") && {
    title: t("서비스 약관이 바뀌어요", "새 약관을 확인해 주세요", "Our terms are changing"),
    yes: t("모두 동의", "동의할게요", "Accept all"), no: t("나중에 볼게요", "다음에", "Not now"),
    then: () => call("me/terms").catch(report),
  },
].filter(Boolean);
