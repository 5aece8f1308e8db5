const SCREENS = `
<div v-if="loading && on('skeletons')"><div class="bone" v-for="n in 4"></div></div>
<div v-else-if="screen == 'signin'" class="signin">
  <h1>{{ w('사장님, 반가워요', '매장 계정으로 시작해요', 'Welcome back') }}</h1>
  <label class="field"><small>{{ w('아이디', '매장 계정', 'Store ID') }}</small><input v-model="loginId" autocapitalize="off"></label>
  <label class="field"><small>{{ w('비밀번호', '계정 암호', 'Password') }}</small><input v-model="passcode" type="password" @keyup.enter="signIn(false)"></label>
  <label v-if="needsCode" class="field"><small>인증번호</small><input inputmode="numeric" autocomplete="one-time-code"></label>
  <div class="dock"><button class="cta" :disabled="!loginId || !passcode" @click="signIn(false)">{{ w('로그인', '시작하기', 'Continue') }}</button></div>
</div>
<div v-else-if="screen == 'home'" class="home">
  <h1>{{ w('오늘도 좋은 하루예요', '무엇을 도와드릴까요?', 'Have a good day') }}</h1>
  <div class="cell" @click="say('충전은 관리사무소에 문의해 주세요')"><b>{{ w('할인권 충전', '주차권 사기', 'Top up') }}</b><small>{{ w('미리 사 두면 편해요', '미리 사 두면 편해요', 'Buy ahead') }}</small></div>
  <div class="cell" @click="go('find')"><b>{{ w('주차 할인', '손님 주차비 내주기', 'Validate parking') }}</b><small>{{ w('차량번호로 찾아요', '차량번호로 찾아요', 'Find a car by its plate') }}</small></div>
  <div class="cell" @click="say('이번 달 정산서는 아직 없어요')"><b>{{ w('정산', '이용 명세', 'Statements') }}</b></div>
</div>
<div v-else-if="screen == 'find'" class="finder">
  <h1>{{ w('차량번호 뒤 4자리를 눌러 주세요', '손님 차 번호가 뭔가요?', 'Last 4 digits of the plate') }}</h1>
  <label v-if="on('keypad_to_field')" class="field"><input v-model="tail" type="tel" maxlength="4" placeholder="0000"></label>
  <template v-else>
    <div class="digits">{{ tail.padEnd(4, '·') }}</div>
    <div class="pad"><div v-for="key in [...'123456789', 'C', '0', '←']" class="pad__key" @click="press(key)">{{ key }}</div></div>
  </template>
  <div class="dock"><button class="cta" :disabled="tail.length < 4" @click="go('cars/' + tail)">{{ w('다음', '차 찾기', 'Next') }}</button></div>
</div>
<div v-else-if="screen == 'cars'" class="cars">
  <button aria-label="뒤로" @click="go('find')">‹</button>
  <h1>{{ cars.length ? w('어느 차량인가요?', '손님 차를 골라 주세요', 'Which car?') : w('주차 중인 차량이 없어요', '그 번호의 차가 없어요', 'No cars found') }}</h1>
  <ul><li v-for="each in cars" class="cell" @click="go('car/' + each.id)"><strong>{{ each.number }}</strong><small>{{ each.since }} {{ w('입차', '도착', 'arrived') }}</small></li></ul>
</div>
<div v-else-if="screen == 'car'" class="car">
  <button aria-label="뒤로" @click="go('find')">‹</button>
  <h1 class="plate">{{ car.number }}</h1><small>{{ car.since }} {{ w('입차', '도착', 'arrived') }}</small>
  <h3 :class="on('history_folded') && c('fold')" @click="unfolded = !unfolded">{{ w('받은 할인', '지금까지 받은 혜택', 'Validations so far') }}<span v-if="on('history_folded')"> {{ unfolded ? '▴' : '▾' }}</span></h3>
  <ul v-if="unfolded || !on('history_folded')" class="timeline">
    <li v-for="each in car.benefits" class="entry" :class="each.void && c('entry--void')">
      <b>{{ each.title }}</b><small><span>{{ each.giver }}</span> · <span>{{ each.time }}</span></small>
      <em v-if="each.void">{{ w('취소됨', '회수됨', 'Voided') }}</em>
      <button v-else-if="each.giver == viewer" @click="act('TakeBackBenefit', { benefitId: each.id })">{{ w('취소', '되돌리기', 'Undo') }}</button>
    </li>
    <li v-if="!car.benefits.length">{{ w('아직 받은 할인이 없어요', '아직 없어요', 'Nothing yet') }}</li>
  </ul>
  <div class="dock">
    <button v-if="!on('button_moved')" @click="go('find')">{{ w('다른 차량', '다시 찾기', 'Another car') }}</button>
    <button :class="!on('harmful_takeover') && c('cta')" @click="openWallet">{{ w('할인권 고르기', '주차권 선물하기', 'Choose a voucher') }}</button>
    <button v-if="on('button_moved')" @click="go('find')">{{ w('다른 차량', '다시 찾기', 'Another car') }}</button>
    <button v-if="on('harmful_takeover')" class="cta" @click="act('CheckOut', { parkingId: car.id })">{{ w('바로 출차', '지금 내보내기', 'Check out now') }}</button>
  </div>
</div>
<div v-else-if="screen == 'review'" class="review">
  <h1>{{ w('이대로 할인할까요?', '이렇게 보낼게요', 'Ready to validate?') }}</h1>
  <dl><dt>{{ w('차량', '손님 차', 'Car') }}</dt><dd>{{ car.number }}</dd><dt>{{ w('할인권', '주차권', 'Voucher') }}</dt><dd>{{ chosen.title }}</dd></dl>
  <label v-if="on('check_the_plate')"><input type="checkbox" v-model="checked"> {{ w('차량번호를 확인했어요', '손님 차가 맞아요', 'I checked the plate') }}</label>
  <div class="dock">
    <button v-if="!on('button_moved')" @click="go('car/' + car.id)">{{ w('이전', '뒤로', 'Back') }}</button>
    <button class="cta" :disabled="busy || (on('check_the_plate') && !checked)" @click="give">{{ w('할인하기', '보내기', 'Validate') }}</button>
    <button v-if="on('button_moved')" @click="go('car/' + car.id)">{{ w('이전', '뒤로', 'Back') }}</button>
  </div>
</div>
<div v-else-if="screen == 'done'" class="done">
  <h1>{{ w('할인을 넣었어요', '주차권을 보냈어요', 'All set') }}</h1>
  <div class="dock"><button class="cta" @click="go('car/' + car.id)">{{ w('확인', '좋아요', 'Done') }}</button></div>
</div>
<teleport to="body">
  <div v-if="sheet" class="dim" @click.self="['wallet', 'promo'].includes(sheet) && closeSheet()"><div class="sheet">
    <template v-if="sheet == 'wallet'">
      <h3>{{ w('어떤 할인권을 쓸까요?', '보낼 주차권', 'Your vouchers') }}</h3>
      <div v-if="on('coupon_groups')" class="dock">
        <button :class="hourly && c('picked')" @click="hourly = true">{{ w('시간 할인', '시간제', 'Hourly') }}</button>
        <button :class="!hourly && c('picked')" @click="hourly = false">{{ w('정액 할인', '정액제', 'Passes') }}</button>
      </div>
      <div v-for="each in wallet" class="option" :class="chosen == each && c('picked')" @click="chosen = each">
        <span>{{ each.title }}</span><small>{{ each.balance }}{{ w('장 남음', '장 보유', ' left') }}</small>
      </div>
      <div class="dock">
        <button v-if="on('confirmation_removed')" class="cta" :disabled="!chosen || busy" @click="give">{{ w('할인하기', '보내기', 'Validate') }}</button>
        <button v-else class="cta" :disabled="!chosen" @click="go('review')">{{ w('선택 완료', '이걸로 할게요', 'Use this one') }}</button>
      </div>
    </template>
    <template v-else-if="sheet == 'promo'">
      <h3>앱에서는 더 빨라요</h3><p>번호판을 찍기만 하면 바로 찾아 드려요.</p>
      <div class="dock"><button class="cta" @click="say('스토어를 열 수 없어요')">앱으로 열기</button></div>
      <p><u class="fold" @click="closeSheet">괜찮아요, 웹으로 볼게요</u></p>
    </template>
    <template v-else-if="sheet == 'terms'">
      <h3>바뀐 약관에 동의해 주세요</h3><p>3월부터 할인권 자동 충전과 결제 조항이 새로 생겨요.</p>
      <div class="dock"><button @click="closeSheet">다음에 할게요</button><button class="cta" @click="agree">모두 동의하기</button></div>
    </template>
    <template v-else-if="sheet == 'tour'">
      <h3>{{ ['화면이 새로워졌어요', '남은 수량이 바로 보여요', '내역도 한눈에 봐요'][tourPage] }}</h3><small>{{ tourPage + 1 }} / 3</small>
      <div class="dock"><button class="cta" @click="tourPage < 2 ? tourPage++ : closeSheet()">{{ tourPage < 2 ? '다음' : '알겠어요' }}</button></div>
    </template>
    <template v-else>
      <p>{{ question }}</p>
      <div class="dock"><button @click="closeSheet">아니요</button><button class="cta" @click="signIn(true)">네</button></div>
    </template>
  </div></div>
  <div v-if="snack" class="snack" role="status">{{ snack }}</div>
</teleport>`;
