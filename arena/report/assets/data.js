// What Python gave the page's scripts.

const data = JSON.parse(document.getElementById("data").textContent);
