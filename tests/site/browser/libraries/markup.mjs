// Markup that several themes share.

export const DANA = "dana.whitlock@larkspur.test";
export const ALEX = "alex.fairburn@larkspur.test";

export const mail = (address) => `<a href="mailto:${address}">${address}</a>`;

export const sentence = (address, verb = "call") =>
  `<p class="staff" id="line">Write to ${mail(address)} or <b>${verb}</b> today.</p>`;

/** Names and hours, in the order of neither. */
export const PEOPLE = Object.entries({
  Marian: 30,
  Tobias: 5,
  Priya: 120,
  Owen: 18,
  Ingrid: 42,
  Daniel: 7,
});
export const addressOf = (name) => `${name.toLowerCase()}@larkspur.test`;

const row = ([name, hours]) =>
  `<tr><td>${name}</td><td>${addressOf(name)}</td><td>${hours}</td></tr>`;
export const TABLE = `<table id="rota" class="staff">
<thead><tr><th>Name</th><th>Email</th><th>Hours</th></tr></thead>
<tbody>${PEOPLE.map(row).join("\n")}</tbody></table>`;

export const BY_NAME = /Daniel.*Ingrid.*Marian.*Owen.*Priya.*Tobias/;
export const BY_HOURS = /Tobias.*Daniel.*Owen.*Marian.*Ingrid.*Priya/;
export const ONLY_PRIYA = /^(?!.*(Daniel|Ingrid|Marian|Owen|Tobias)).*Priya priya@larkspur\.test/;
