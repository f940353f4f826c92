"""Change Desk shows what a changed automation would have done."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from helpers.base.paths import Paths
from tests.browser.tab import PHONE
from tests.helpers.changes.folder import Folder

HALL = """\
- id: hall
  alias: Hall light
  triggers: {trigger: state, entity_id: binary_sensor.hall_motion, to: "on"}
  conditions:
    - %s
  actions:
    - {action: light.turn_on, target: {entity_id: light.ceiling_lights}}
    - delay: {minutes: 5}
    - {action: light.turn_off, target: {entity_id: light.ceiling_lights}}
"""
BY_THE_CLOCK = HALL % '{condition: time, after: "18:00", before: "07:00"}'
BY_THE_LIGHT = HALL % "{condition: numeric_state, entity_id: sensor.hall_brightness, below: 30}"
DOORBELL = """\
- id: doorbell
  alias: <b>Doorbell</b>
  triggers: {trigger: webhook, webhook_id: doorbell}
  actions: {action: past.note}
"""
# For each day, from six days ago to yesterday: when someone passed, and how bright it was.
PASSINGS = [
    {"06:40": 4, "12:15": 220, "16:50": 18, "21:05": 2},
    {"07:20": 12, "13:30": 180, "19:10": 3, "22:45": 1},
    {"06:30": 85, "10:05": 240, "17:15": 9, "20:30": 2},
    {"02:10": 0, "08:45": 95, "16:40": 22, "18:20": 5},
    {"06:55": 6, "11:40": 310, "14:25": 150, "23:10": 1},
    {"07:35": 20, "15:05": 90, "19:45": 2},
]


def record_a_week(home):
    today = datetime.now(ZoneInfo("Europe/Berlin"))
    motion, lux = {"friendly_name": "Hall motion"}, {"friendly_name": "Hall brightness"}
    rows = [
        (today - timedelta(9), "binary_sensor.hall_motion", "off", motion),
        (today - timedelta(9), "sensor.hall_brightness", "0", lux),
    ]
    for day, passings in enumerate(PASSINGS):
        for clock, brightness in passings.items():
            when = (today - timedelta(6 - day)).replace(hour=int(clock[:2]), minute=int(clock[3:]))
            rows += [
                (when - timedelta(minutes=1), "sensor.hall_brightness", str(brightness), lux),
                (when, "binary_sensor.hall_motion", "on", motion),
                (when + timedelta(minutes=1), "binary_sensor.hall_motion", "off", motion),
            ]
    home.record(rows)
    return today - timedelta(4)


def change_the_hall(app, home, visit, **settings):
    app.config.rmdir()
    app.config.symlink_to(home.config)
    app.env |= home.environment()
    folder = Folder(Paths(app.config, app.data))
    folder.write("automations.yaml", BY_THE_CLOCK)
    with folder.turn("Light the hall when it is dark, not by the clock"):
        folder.write("automations.yaml", BY_THE_LIGHT + DOORBELL)
    app.run()
    tab = visit(PHONE, **settings)
    tab.menu("Change Desk")
    return tab.page


def test_a_changed_automation_shows_its_week_before_and_after(app, recorded_home, visit):
    bright_day = record_a_week(recorded_home)
    page = change_the_hall(app, recorded_home, visit)
    hall, doorbell = (page.locator(".replay").nth(index) for index in (0, 1))
    headline = f"15 runs instead of 11; no longer on {bright_day:%A} 06:30; now also on"
    expect(hall).to_contain_text(headline, timeout=120_000)
    hall.get_by_label(f"{bright_day:%a} {bright_day.day}: 2 runs").tap()
    run = hall.locator(".run", has_text="no longer")
    run.locator("summary").tap()
    expect(run.locator("ol").first.locator("li")).to_have_text(
        [
            "06:30Hall motion: off → on",
            "time after 18:00, before 07:00",
            "light.turn_onCeiling Lights",
            "Wait 5 min",
            "06:35light.turn_offCeiling Lights",
        ]
    )
    expect(run.locator(".failed")).to_have_text("Hall brightness below 30Hall brightness was 85")
    expect(doorbell).to_contain_text("It could not be replayed in full", timeout=120_000)
    expect(doorbell).to_contain_text("<b>Doorbell</b>")
    expect(doorbell.get_by_text("leave no history: webhook")).to_be_visible()
    assert hall.evaluate("card => card.scrollWidth <= card.clientWidth")


def test_without_the_integration_it_leads_to_the_button(app, real_core, visit):
    page = change_the_hall(app, real_core, visit)
    page.get_by_role("button", name="Open Settings").first.tap()
    expect(page.get_by_role("button", name="Install the integration")).to_be_visible()
