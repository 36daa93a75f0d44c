// The start of report.html, up to its body. The policy forbids every script and every request.
#pragma once

namespace opennpu::cli {

inline constexpr const char* kReportHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>OpenNPU release</title>
<style>
:root { color-scheme: light dark; --ink: #1c2330; --quiet: #596475; --line: #dde2ea; --page: #fff;
  --good: #17753f; --bad: #c0262d; --open: #8a5d00; --blue: #2563b8; --violet: #8a4fc0; --grey: #7b8797; }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e8ef; --quiet: #9ba7b8; --line: #333c4a; --page: #151a22;
  --good: #4cc27e; --bad: #ff7b7f; --open: #e0b04a; --blue: #6ba5f5; --violet: #c096ec; } }
.passed, .precompiled { --tone: var(--good); }
.failed, .fails { --tone: var(--bad); }
.not_judged, .unknown { --tone: var(--open); }
.compiles, .error, .dpu { --tone: var(--blue); }
.shave { --tone: var(--violet); }
.dma { --tone: var(--grey); }
body { margin: 0 auto; max-width: 1080px; padding: 24px 20px 60px; color: var(--ink); background: var(--page);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 24px; color: var(--tone); }
h2 { margin: 28px 0 8px; font-size: 17px; }
h3 { margin: 18px 0 2px; font-size: 14px; }
p { margin: 6px 0; }
.verdict { padding: 14px 18px; border-left: 5px solid var(--tone); border-radius: 4px;
  background: color-mix(in srgb, var(--tone) 8%, transparent); }
.message { white-space: pre-wrap; overflow-wrap: anywhere; }
.quiet, figcaption, summary, th { color: var(--quiet); }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { font-weight: 500; }
td[class], b[class] { color: var(--tone); }
.bar { display: flex; gap: 2px; height: 20px; margin: 8px 0; border-radius: 4px; overflow: hidden; }
.bar div { min-width: 3px; background: var(--tone); }
.legend span { display: inline-block; margin-right: 18px; }
.legend span::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px;
  border-radius: 2px; background: var(--tone); }
.plots { display: grid; gap: 0 28px; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); }
figure { margin: 4px 0; }
svg { width: 100%; }
svg rect { fill: var(--tone); }
svg rect.unknown, .legend .unknown::before { opacity: .3; }
svg line { stroke: var(--line); }
svg text { fill: var(--quiet); font-size: 10px; }
summary { margin: 6px 0; cursor: pointer; }
</style>
</head>
)";

}  // namespace opennpu::cli
