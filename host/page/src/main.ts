import type { Report } from "./data";
import { showLive } from "./live";
import { showReport } from "./report";
import "./style.css";

const report = document.getElementById("report")?.textContent;
if (report) showReport(JSON.parse(report) as Report);
else void showLive();
