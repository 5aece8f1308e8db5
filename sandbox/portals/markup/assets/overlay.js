const mask = bytes => bytes.map((byte, index) => byte ^ (index * 31 + 167) % 256);
const seal = value => btoa(String.fromCharCode(...mask(new TextEncoder().encode(JSON.stringify(value)))));
const unseal = text => JSON.parse(new TextDecoder().decode(mask(Uint8Array.from(atob(text), c => c.charCodeAt(0)))));

async function exchange(path, fields) {
  const headers = {'Content-Type': 'application/json', 'X-Auth-Token': localStorage.token || ''};
  return (await fetch(path, {method: 'POST', headers, body: JSON.stringify({payload: seal(fields)})})).json();
}

async function call(path, fields) {
  const reply = await exchange(path, fields);
  if (reply.code === '4010') return backToLogin();
  if (reply.code === '4220') throw new Refused(reply.message);
  if (reply.code !== '0000') throw new Error(reply.message);
  return unseal(reply.data);
}

const api = {
  async login(fields) {
    const reply = await exchange('[[/svc/login]]', fields);
    if (reply.code === '0000') localStorage.token = unseal(reply.data).token;
    return {'0000': 'ok', '4090': 'take_over'}[reply.code] || 'rejected';
  },
  search: fields => call('[[/svc/cars]]', fields),
  detail: car => call('[[/svc/coupons]]', {'[[$parkingId]]': car.id}),
  history: car => call('[[/svc/applied]]', {'[[$parkingId]]': car.id}),
  apply: (car, code, memo) =>
    call('[[/svc/apply]]', {'[[$parkingId]]': car.id, '[[$couponCode]]': code, '[[$memo]]': memo}),
};
