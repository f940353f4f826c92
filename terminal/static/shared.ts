// What the page shares with its panels. The build adds this to each, so that it makes one chunk.
import "./base/api";
import "./base/clipboard";
import "./base/geometry";
import "./base/notices";
import "./history/text-view";
