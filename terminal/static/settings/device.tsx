// Preferences that belong to this browser.

import { useState } from "preact/hooks";
import { measureCell } from "../base/geometry";
import { type Preferences, prefer, preferences } from "../base/preferences";
import { Button } from "../panels/widgets";
import { Checkbox, Section, Select } from "./forms";

const SMALLEST_FONT = 8;
const LARGEST_FONT = 32;
const THEMES = Object.entries({ auto: "Automatic", light: "Light", dark: "Dark" });
const PREDICTIONS = Object.entries({ auto: "On slow links", always: "Always", never: "Never" });

export function DeviceSection() {
  const [shown, setShown] = useState({ ...preferences });
  const field = <Name extends keyof Preferences>(name: Name) => ({
    value: shown[name],
    save(value: unknown) {
      prefer({ [name]: value });
      setShown({ ...preferences });
    },
  });
  return (
    <Section title="This device">
      <div class="row">
        <Button onClick={() => stepFont(-1)}>Smaller text</Button>
        <Button onClick={() => stepFont(1)}>Larger text</Button>
      </div>
      <Select label="Theme" options={THEMES} {...field("theme")} />
      <Select label="Predictive echo" options={PREDICTIONS} {...field("prediction")} />
      <Checkbox label="Command bar" {...field("bar")} />
      <Checkbox label="Screen reader mode" {...field("screenReader")} />
    </Section>
  );
}

/** Go to the next size that looks different. Cells are whole pixels, so two may look the same. */
function stepFont(direction: number): void {
  const pixels = (size: number) => Math.round(measureCell(size).width * devicePixelRatio);
  let fontSize = preferences.fontSize + direction;
  for (; fontSize >= SMALLEST_FONT && fontSize <= LARGEST_FONT; fontSize += direction) {
    if (pixels(fontSize) !== pixels(preferences.fontSize)) return prefer({ fontSize });
  }
}
