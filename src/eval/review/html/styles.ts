const THEME = `
:root {
  --page: #f7f7f4; --card: #fff; --sunken: #f1f2ee; --line: #e2e3dd; --ink: #181c1b; --soft: #5c6561;
  --good: #0b7a55; --bad: #c2372e; --mixed: #8f5d00; --before: #aab3af; --after: #5b9be6;
  --shadow: 0 1px 2px #181c1b0a, 0 6px 20px -8px #181c1b14;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1211; --card: #161b1a; --sunken: #1d2422; --line: #29322f; --ink: #e9eeec; --soft: #9aa7a2;
    --good: #4fd1a0; --bad: #ff8a7f; --mixed: #e9b655; --before: #5b6864; --after: #3f7fd0; --shadow: none;
  }
}
.good { color: var(--good) }
.bad { color: var(--bad) }
.mixed { color: var(--mixed) }
.soft, small { color: var(--soft) }
.before { --tone: var(--before) }
.after { --tone: var(--after) }
`;

const FRAME = `
* { box-sizing: border-box; margin: 0; min-width: 0 }
body {
  color: var(--ink); font: 15px/1.55 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
  background: radial-gradient(900px 420px at 12% -80px, #5b9be624, transparent) no-repeat, var(--page);
  overflow-wrap: anywhere;
}
main { max-width: 1120px; margin: 0 auto; padding: 0 clamp(14px, 4vw, 32px) }
h1 { font-size: clamp(2rem, 6vw, 3.1rem); line-height: 1.1; letter-spacing: -.035em }
h2 { font-size: 1.15rem; letter-spacing: -.01em }
main > h2 { margin: 40px 0 12px }
h2 small { margin-left: 8px }
small { font-size: .84rem; font-weight: 400; letter-spacing: 0 }
code, pre { font: .86rem/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace }
pre, .said { white-space: pre-wrap }
footer { padding: 32px 0 48px; color: var(--soft); font-size: .84rem }
.hero { display: grid; gap: 12px; padding: clamp(32px, 7vw, 60px) 0 28px }
.lead { max-width: 760px; color: var(--soft); font-size: 1.12rem }
.label { color: var(--soft); font-size: .72rem; font-weight: 600; letter-spacing: .07em; text-transform: uppercase }
.notice { margin-bottom: 20px; padding: 12px 18px 12px 34px; border-radius: 12px; background: color-mix(in srgb, var(--mixed) 12%, transparent) }
.card { border: 1px solid var(--line); border-radius: 14px; background: var(--card); box-shadow: var(--shadow); overflow: hidden }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 18px }
.pill { display: inline-block; padding: 1px 10px; border-radius: 99px; background: color-mix(in srgb, currentColor 12%, transparent); font-size: .8rem; font-weight: 600; white-space: nowrap }
.pairs { display: grid; grid-template-columns: max-content 1fr; gap: 5px 18px; align-content: start; align-items: baseline; padding: 16px 20px; font-size: .9rem }
.pairs dt { color: var(--soft) }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: .92rem }
th, td { padding: 10px 20px; text-align: left; vertical-align: top }
th { background: var(--sunken) }
td { border-top: 1px solid var(--line) }
td small { display: block }
`;

const FIGURES = `
.group { display: grid; gap: 14px; align-content: start; padding: 20px 22px }
.group header, .attempt header { display: flex; align-items: baseline; justify-content: space-between; gap: 12px }
.group header + .soft { margin-top: -12px; font-size: .88rem }
.group .label + .chart { margin: 6px 0 4px }
.figure { font-size: 2.4rem; font-weight: 700; line-height: 1.1; letter-spacing: -.03em }
.figure .soft, .measures .soft { font-weight: 400 }
.measures { display: grid; grid-template-columns: repeat(auto-fit, minmax(max(130px, min(40%, 200px)), 1fr)); gap: 12px; padding-top: 14px; border-top: 1px solid var(--line) }
.measures dd { font-weight: 600; font-variant-numeric: tabular-nums }
.legend { display: flex; gap: 20px; font-size: .88rem }
.legend span::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 7px; border-radius: 50%; background: var(--tone) }
.chart { display: block; overflow: visible }
.chart text { fill: var(--soft); font-size: 12px }
.chart .name { fill: var(--ink); font-weight: 600 }
.chart .track { fill: var(--sunken) }
.chart .fill, .chart circle { fill: var(--tone) }
.chart circle { stroke: var(--card); stroke-width: 2 }
.chart .whisker { stroke: var(--ink); stroke-width: 1.5 }
.chart .grid { stroke: var(--line) }
.chart .trend { stroke: var(--tone); stroke-width: 2.5 }
.chart .made { fill: var(--good) }
.chart .missed { fill: var(--bad); fill-opacity: .14; stroke: var(--bad); stroke-opacity: .5 }
.chart .blank { fill: none; stroke: var(--before); stroke-dasharray: 2 2 }
`;

const TASKS = `
.task + .task { border-top: 1px solid var(--line) }
.task summary { display: flex; gap: 14px; align-items: center; padding: 10px 20px; cursor: pointer; list-style: none }
.task summary::-webkit-details-marker { display: none }
.task summary::before { content: ""; flex: none; width: 7px; height: 7px; border: solid var(--soft); border-width: 0 1.5px 1.5px 0; rotate: -45deg }
.task[open] summary::before { rotate: 45deg }
.task summary:hover, .task[open] summary { background: var(--sunken) }
.task summary:focus-visible { outline: 2px solid var(--after); outline-offset: -2px }
.what { display: grid; flex: 1; grid-template-columns: 190px 1fr; gap: 0 14px; align-items: baseline }
.what code { font-weight: 600 }
.what span { overflow: hidden; color: var(--soft); text-overflow: ellipsis; white-space: nowrap }
.outcomes { display: flex; flex: none; gap: 6px; align-items: center }
.outcomes .pill { min-width: 52px; text-align: center }
.change { flex: none; width: 66px; font-size: .86rem; font-weight: 600; text-align: right }
.task .columns { padding: 0 20px 20px }
.attempt { padding: 14px 16px; border: 1px solid var(--line); border-radius: 11px; font-size: .92rem }
.attempt + .attempt { margin-top: 12px }
.attempt ol { padding-left: 22px }
.attempt li, .call + .call, .said + .call { margin-top: 10px }
.attempt li::marker { color: var(--soft); font-size: .78rem }
.call pre { max-height: 260px; margin-top: 5px; padding: 8px 11px; border-radius: 8px; background: var(--sunken); font-size: .8rem; overflow-y: auto }
.remark { color: var(--soft); font-size: .86rem }
ol + .remark { margin-top: 12px; padding-top: 10px; border-top: 1px solid var(--line) }
@media (max-width: 700px) {
  .what { grid-template-columns: 1fr }
  .change { display: none }
  .task summary, th, td { padding-inline: 14px }
  .task .columns { padding-inline: 12px }
}
`;

export const STYLES = [THEME, FRAME, FIGURES, TASKS].join("");
