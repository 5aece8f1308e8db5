let chosen = null, basket = [];

function toggleCombo() { $('[[#comboList]]').hidden = !$('[[#comboList]]').hidden; }

function chooseCoupon(item, code) {
  chosen = {code, label: item.textContent};
  $('[[#combo]]').textContent = chosen.label;
  toggleCombo();
}

function setBasket(coupons) {
  basket = coupons;
  fillRows('[[#basket]]', basket);
}

function addToBasket() { chosen ? setBasket([...basket, chosen]) : tell('할인권을 선택하십시오.'); }

function submitBasket(form) {
  if (!basket.length) return tell('담은 할인권이 없습니다.');
  form.elements['[[$couponCode]]'].value = basket.map(coupon => coupon.code).join(',');
  beforeApplying(() => form.submit());
}
