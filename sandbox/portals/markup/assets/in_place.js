// The flow of a page that is updated in place. The family's script supplies `api`, which makes the calls.
let cars = [], car = null;

class Refused extends Error {}

async function attempt(work) {
  showError('');
  try {
    await work();
  } catch (error) {
    if (error instanceof Refused) tell(error.message);
    else showError('처리 중 오류가 발생했습니다.');
  }
}

function backToLogin() {
  top.location.href = '/';
  return new Promise(() => {});
}

function signIn(form, force) {
  attempt(async () => {
    const fields = force ? {force: 'Y'} : {};
    for (const input of form.querySelectorAll('input')) fields[input.name] = await encode(input);
    const state = await api.login(fields);
    if (state === 'ok') location.href = '/main';
    else if (state === 'take_over') ask(SETTINGS.takeOver, () => signIn(form, true));
    else showError(SETTINGS.badLogin);
  });
}

function search(form) {
  attempt(async () => {
    $('[[#detail]]').hidden = true;
    rowHolder('[[#cars]]').innerHTML = '';
    cars = await api.search(Object.fromEntries(new FormData(form)));
    fillRows('[[#cars]]', cars);
  });
}

async function showCar() {
  rowHolder('[[#history]]').innerHTML = '';
  const detail = await api.detail(car);
  $('[[#selectedCar]]').textContent = car.plate;
  fillRows('[[#coupons]]', detail.coupons.map((coupon, index) => ({...coupon, index})));
  $('[[#detail]]').hidden = false;
  fillRows('[[#history]]', await api.history(car, detail));
}

function openCar(id) {
  car = cars.find(each => each.id === id);
  attempt(showCar);
}

function applyCoupon(code) {
  beforeApplying(() => attempt(async () => {
    await api.apply(car, code, memoText());
    tell('[[등록되었습니다.]]');
    await showCar();
  }));
}

function removeDiscount(id) {
  ask('삭제하시겠습니까?', () => attempt(async () => { await api.remove(car, id); await showCar(); }));
}
