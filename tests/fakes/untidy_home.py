"""A home whose secrets lie wherever people leave them. Every value is made up."""

import json

NETWORK_KEY = [141, 233, 157, 209, 119, 211, 113, 215, 170, 162, 184, 196, 188, 210, 212, 213]
FILES = {
    "secrets.yaml": """\
# Rotated in May, it was sunflower meadow
router_ip: 192.168.1.1
mqtt_user: zigbee2mqtt
influx_db: home_assistant
wifi_ssid: Kitchen
alarm_code: 1000
wifi_password:Fakewifi7781
#old_password: Fakeold5512
nas = Fakenas3390
plex: "Fake plex#2 phrase
pem: |
  Fakeblock6610
  plainblockword
""",
    "secrets.yaml.bak": "wifi_password: Fakebak2204\ngone: Fakegone8841\n",
    "configuration.yaml": """\
recorder:
  db_url: mysql://ha:Fakedb9923@192.168.1.154/home_assistant
mqtt:
  sensor:
    - state_topic: zigbee2mqtt/hall/set
      value_template: "{{ w / 1000 }}"
rest:
  - resource: http://192.168.1.154/api
    password: Fakerest4417  # the meter
    headers:
      X-Api-Key: Fakeheader0093
shell_command:
  wake: sshpass -p Fakessh7120 ssh nas wake
""",
    "packages/alarm.yaml": """\
alarm_control_panel:
  - platform: manual
    code: "739184"
automation:
  - alias: Kitchen lights on
    triggers:
      - trigger: webhook
        webhook_id: Fakehook-5531-abc
      - trigger: state
        entity_id: sensor.home_assistant_db_size
    actions:
      - action: climate.set_hvac_mode
        data: {hvac_mode: auto, direction: north}
""",
    "zigbee2mqtt/configuration.yaml": "mqtt:\n  password: Fakez2m6604\nfrontend:\n"
    "  auth_token: Fakefront1187\nadvanced:\n  channel: 11\n  network_key:\n"
    + "".join(f"    - {number}\n" for number in NETWORK_KEY),
    "zigbee2mqtt/secret.yaml": "user: bridge\nlogin_phrase: Fakezsecret3318\n",
    "zigbee2mqtt/coordinator_backup.json": json.dumps(
        {"channel": 11, "network_key": {"key": "fa4e0b1c9d7e5a3f8c6b2d4e1f0a9b87"}}, indent=2
    ),
    "esphome/porch.yaml": """\
substitutions:
  name: porch
  update: Fakesub2246
api:
  encryption:
    key: "RmFrZWVzcGhvbWVrZXkwMTIzNDU2Nzg5YWJjZGVmZ2g="
ota:
  password: ${update}
wifi:
  ap:
    password: 'Fakeap9035'
switch:
  - pin: GPIO12
""",
    "go2rtc.yaml": "streams:\n  door: rtsp://admin:Fakecam4470@192.168.1.20/h264\n"
    "  yard: http://192.168.1.21/flv?user=admin&password=Fakeflv8852&channel=1\n",
    "scripts/backup.sh": "export NAS_PASSWORD=Fakeexport6127\ncurl -u me:Fakecurl3059 http://nas/\n",
    "scripts/tariff.py": 'API_KEY = "Fakeconst7743"\ntoken = fetch(key=API_KEY)\n',
    "SERVICE_ACCOUNT.json": '{"type": "service_account", "private_key_id": "Fakekeyid5568"}\n',
    ".storage/core.config_entries": json.dumps(
        {
            "key": "core.config_entries",
            "data": {
                "entries": [
                    {"data": {"bypass_mode": "auto", "compass_direction": "north"}},
                    {"data": {"host": "192.168.1.30", "local_key": "Fakelocal1902"}},
                ]
            },
        },
        indent=2,
    ),
}
ADDON_OPTIONS = {
    "s0_legacy_key": "A97D2A51A6D4022998BEFC7B5DAE8EA1",
    "s2_access_control_key": "309D4AAEF63EFD85967D76ECA014D1DF",
    "authkey": "Faketail6631",
    "aws_secret_access_key": "Fakeaws/2290",
    "server": "mqtt://u:Fakeaddon7714@core-mosquitto",
    "env_vars": [{"name": "DB_PASSWORD", "value": "Fakeenv4083"}, {"name": "TZ", "value": "UTC"}],
    "log_level": "info",
}
ADDON_SECRETS = ["A97D2A51", "309D4AAE", "Fake"]
# No outlet may show any of these. Most values begin with Fake.
SECRETS = [
    *("Fake", "RmFrZWVz", "fa4e0b1c", "739184", "sunflower", "plainblockword", "plex#2"),
    *("- 233", "- 213", "alarm_code: 1000", "router_ip: 192", "wifi_ssid: Kitchen"),
]
# By file, what every outlet must leave alone.
ORDINARY = {
    "configuration.yaml": [
        *("@192.168.1.154/home_assistant", "zigbee2mqtt/hall/set", "{{ w / 1000 }}"),
        *("http://192.168.1.154/api", "# the meter", " ssh nas wake"),
    ],
    "packages/alarm.yaml": [
        *("alias: Kitchen lights on", "sensor.home_assistant_db_size"),
        "{hvac_mode: auto, direction: north}",
    ],
    "zigbee2mqtt/configuration.yaml": ["channel: 11"],
    "esphome/porch.yaml": ["name: porch", "password: ${update}", "pin: GPIO12"],
    "go2rtc.yaml": ["@192.168.1.20/h264", "&channel=1"],
    "scripts/tariff.py": ["token = fetch(key=API_KEY)"],
}
READABLE = [name for name in FILES if not name.startswith(".storage/")]


def plant(config):
    for name, text in FILES.items():
        (config / name).parent.mkdir(parents=True, exist_ok=True)
        (config / name).write_text(text)


def leaks(text):
    """The lines that hold a secret."""
    lines = text.replace("\\n", "\n").split("\n")
    return [line[:200] for line in lines if any(secret in line for secret in SECRETS)]


def damaged(text):
    return [piece for pieces in ORDINARY.values() for piece in pieces if piece not in text]
