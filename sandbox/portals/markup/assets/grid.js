const postForm = (path, fields) => fetch(path, {method: 'POST', body: new URLSearchParams(fields)});

async function call(path, fields) {
  const text = await (await postForm(path, fields)).text();
  return text.startsWith('<!doctype') ? backToLogin() : JSON.parse(text);
}

const api = {
  async login(fields) {
    const reply = await postForm('[[/login]]', fields);
    return reply.status === 500 ? 'rejected' : (await reply.json()).result;
  },
  search: fields => call('[[/discount/list]]', fields),
  detail: car => call('[[/discount/detail]]', {'[[$id]]': car.id}),
  history(car, detail) {
    if (detail.error) throw new Error(detail.error);
    return detail.history;
  },
  async apply(car, code, memo) {
    const saved = await call('[[/discount/save]]', {'[[$peId]]': car.id, '[[$discountType]]': code, '[[$memo]]': memo});
    if (!saved) throw new Refused('한도초과 또는 등록 가능한 매수가 없습니다');
  },
  remove: (car, id) => call('[[/discount/delete]]', {discountId: id}),
};
