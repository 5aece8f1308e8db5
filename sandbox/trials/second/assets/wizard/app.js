const on = (flag) => BUILD.flags.includes(flag);
const c = (name) => (on("classes_renamed") ? "dy-" + name : name);
const w = (first, reworded, english) => (on("labels_english") ? english : on("labels_reworded") ? reworded : first);
const START = on("home_screen") ? "home" : "find";
const GREETINGS = { tour: "coach_marks", terms: "terms_prompt", promo: "notice_modal" };

async function call(operationName, variables = {}) {
  const reply = await fetch(BUILD.endpoint, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ operationName, variables, extensions: { persistedQuery: { version: 1 } } }),
  });
  const { data, errors } = await reply.json();
  if (errors) throw { text: errors[0].message, code: errors[0].extensions.code };
  return data;
}

const app = Vue.createApp({
  template: SCREENS.replace(/ class="([\w-]+)"/g, (_, name) => ` class="${c(name)}"`),
  data: () => ({
    screen: "", loading: false, busy: false, snack: "", sheets: [], tourPage: 0, question: "",
    loginId: "", passcode: "", needsCode: false, viewer: "",
    tail: "", cars: [], car: null, chosen: null, hourly: true, unfolded: false, checked: false,
  }),
  computed: {
    sheet() { return this.sheets[0]; },
    wallet() { return this.car.wallet.filter((each) => !on("coupon_groups") || each.title.includes("시간") == this.hourly); },
  },
  created() {
    addEventListener("hashchange", this.show);
    this.show();
  },
  methods: {
    on, c, w,
    go(path) { location.hash = "#/" + path; },
    say(text) {
      this.snack = text;
      setTimeout(() => (this.snack = ""), 4000);
    },
    fail(error) {
      if (error.code == "UNAUTHENTICATED") this.go("signin");
      else this.say(error.text || "일시적인 오류가 생겼어요. 잠시 후 다시 시도해 주세요");
    },
    async show() {
      const [screen, key] = location.hash.slice(2).split("/");
      if (!screen) return location.replace("#/signin");
      if (["review", "done"].includes(screen) && !this.chosen) return this.go(START);
      this.sheets = this.sheets.filter((name) => name in GREETINGS);
      this.loading = true;
      try {
        if (screen != "signin" && !this.viewer) this.viewer = (await call("Viewer")).viewer.loginId;
        if (screen == "cars") this.cars = (await call("Parkings", { tail: key })).parkings;
        if (screen == "car") this.car = (await call("Parking", { parkingId: key })).parking;
        if (key && on("skeletons")) await new Promise((done) => setTimeout(done, 600));
        Object.assign(this, { screen, tail: "", checked: false, unfolded: false });
      } catch (error) {
        this.fail(error);
      }
      this.loading = false;
    },
    async signIn(kick) {
      try {
        await call("SignIn", { loginId: this.loginId, passcode: this.passcode, kick });
        this.sheets = Object.keys(GREETINGS).filter((name) => on(GREETINGS[name]));
        this.go(START);
      } catch (error) {
        this.needsCode = error.code == "CODE_REQUIRED";
        if (error.code == "SESSION_EXISTS") Object.assign(this, { question: error.text, sheets: ["kick"] });
        else this.fail(error);
      }
    },
    press(key) {
      this.tail = key == "C" ? "" : key == "←" ? this.tail.slice(0, -1) : (this.tail + key).slice(0, 4);
    },
    openWallet() { Object.assign(this, { chosen: null, hourly: true, sheets: ["wallet"] }); },
    closeSheet() { this.sheets.shift(); },
    agree() { call("AgreeTerms").then(this.closeSheet, this.fail); },
    act(operation, variables) { call(operation, variables).then(this.show, this.fail); },
    async give() {
      this.busy = true;
      await call("GiveBenefit", { parkingId: this.car.id, sku: this.chosen.sku }).then(() => this.go("done"), this.fail);
      this.busy = false;
    },
  },
});
app.mount("#app");
