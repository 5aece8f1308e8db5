function giveDiscount(code) {
  beforeApplying(() => {
    const memo = memoText() ? '&[[$memo]]=' + encodeURIComponent(memoText()) : '';
    location.href = `${APPLY_ADDRESS}&[[$couponCode]]=${code}${memo}`;
  });
}
