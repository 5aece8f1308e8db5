let pending = 0;

async function exchange(path, body) {
  pending += 1;
  $('[[#progress]]').hidden = false;
  try {
    const envelope = JSON.stringify({header: {channel: 'WEB'}, body});
    return await (await fetch(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: envelope})).json();
  } finally {
    // The layer outlives the call, so a click made as soon as the data shows is swallowed.
    setTimeout(() => { $('[[#progress]]').hidden = --pending === 0; }, 120);
  }
}

async function call(path, body) {
  const reply = await exchange(path, body), {status, message} = reply.header;
  if (status === 'EXPIRED') return backToLogin();
  if (status === 'REFUSED') throw new Refused(message);
  if (status !== 'OK') throw new Error(message);
  return reply.body;
}

function pressKey(digit) {
  const display = $('[[#carNo]]');
  display.value = digit === null ? display.value.slice(0, -1) : (display.value + digit).slice(-4);
}

const keyOf = car => ({lotNo: car.lotNo, inDate: car.inDate, gateNo: car.gateNo, inSeq: car.inSeq});

const api = {
  login: async fields => (await exchange('[[/ws/login]]', fields)).header.status.toLowerCase(),
  search: async fields => (await call('[[/ws/entries]]', fields)).list,
  detail: async car => ({coupons: (await call('[[/ws/tickets]]', keyOf(car))).list}),
  history: async car => (await call('[[/ws/usage]]', keyOf(car))).list,
  apply: (car, code, memo) =>
    call('[[/ws/process]]', {...keyOf(car), action: 'I', '[[$couponCode]]': code, '[[$memo]]': memo}),
  remove: (car, id) => call('[[/ws/process]]', {...keyOf(car), action: 'D', useSeq: id}),
};
