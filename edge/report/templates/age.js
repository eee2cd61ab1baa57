// A page that is no longer renewed must not go on saying that all is well.
const warning = document.getElementById("old");
function checkAge() {
  const days = Math.floor((Date.now() - new Date(warning.dataset.day + "T00:00")) / 864e5);
  warning.hidden = days < 2;
  warning.querySelector("b").textContent = "This report is " + days + " days old.";
}
checkAge();
document.addEventListener("visibilitychange", checkAge);
