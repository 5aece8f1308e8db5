function __doPostBack(target, argument) {
  var form = document.forms.aspnetForm;
  form.__EVENTTARGET.value = target;
  form.__EVENTARGUMENT.value = argument;
  if (form.dataset.async) Sys.post(null);
  else form.submit();
}

var Sys = {
  post: function (submitter) {
    var form = document.forms.aspnetForm;
    var progress = document.getElementById("UpdateProgress1");
    var call = new XMLHttpRequest();
    call.open("POST", location.href);
    call.setRequestHeader("X-MicrosoftAjax", "Delta=true");
    call.onloadend = function () {
      progress.style.display = "none";
      var delta = /^\d+\|(\w+)\|\|([^]*)\|$/.exec(call.responseText);
      if (!delta) alert("서버에서 받은 메시지를 구문 분석할 수 없습니다.");
      else if (delta[1] == "pageRedirect") top.location = delta[2];
      else form.replaceChildren(document.createRange().createContextualFragment(delta[2]));
    };
    progress.style.display = "";
    call.send(new URLSearchParams(new FormData(form, submitter)));
    return false;
  },
};
