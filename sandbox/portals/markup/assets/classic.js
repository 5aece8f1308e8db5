function go(mode, values) {
  const form = document.forms.frmAct;
  for (const [name, value] of Object.entries({mode, ...values})) form.elements[name].value = value;
  form.submit();
}

function fnView(id) { go('view', {'[[$id]]': id}); }

function fnDiscount(code, appliedId) {
  if (appliedId) ask('이미 적용된 할인입니다. 취소 하시겠습니까', () => go('cancel', {dcSeq: appliedId}));
  else beforeApplying(() => go('apply', {'[[$couponCode]]': code, '[[$memo]]': memoText()}));
}
