function exchange(method, path, fields) {
  const headers = {'Content-Type': 'application/json', Authorization: `Bearer ${localStorage.token || ''}`};
  if (method === 'GET') return fetch(`${path}?${new URLSearchParams(fields)}`, {headers});
  return fetch(path, {method, headers, body: JSON.stringify(fields)});
}

async function call(method, path, fields) {
  const reply = await exchange(method, path, fields);
  if (reply.status === 401) return backToLogin();
  if (reply.status === 400) throw new Refused(decodeURIComponent(reply.headers.get('X-Error-Message')));
  return reply.json();
}

const api = {
  async login(fields) {
    const reply = await exchange('POST', '[[/api/auth/token]]', fields);
    if (reply.status === 401) return 'rejected';
    if (reply.status === 409) return 'take_over';
    localStorage.token = (await reply.json()).accessToken;
    return 'ok';
  },
  search: async fields => (await call('GET', '[[/api/parkings]]', fields)).items,
  detail: async car => ({coupons: (await call('GET', '[[/api/coupons]]', {'[[$parkingId]]': car.id})).items}),
  history: async car => (await call('GET', '[[/api/discounts]]', {'[[$parkingId]]': car.id})).items,
  async apply(car, code, memo) {
    const count = Number($('[[#count]]').value);
    const order = {'[[$parkingId]]': car.id, '[[$couponCode]]': code, '[[$count]]': count, '[[$memo]]': memo};
    await call('POST', '[[/api/discounts/validate]]', order);
    await call('POST', '[[/api/discounts]]', order);
  },
};
