"""The add-on's task API."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from aiohttp import ClientError, ClientTimeout
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from .const import DOMAIN

TIMEOUT = ClientTimeout(total=70, connect=10)  # `status` holds its answer until there is news


class BadTokenError(HomeAssistantError):
    """The add-on no longer knows this token."""


class Client:
    def __init__(self, hass: HomeAssistant, data: Mapping[str, Any]) -> None:
        self._session = async_get_clientsession(hass)
        self._url, self._token = data[CONF_URL], data[CONF_TOKEN]

    async def call(self, operation: str, **body: Any) -> dict[str, Any]:
        try:
            async with self._session.post(
                f"{self._url}/integration/{operation}",
                json=body,
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=TIMEOUT,
                allow_redirects=False,
            ) as response:
                if response.status == HTTPStatus.UNAUTHORIZED:
                    raise BadTokenError(**_worded("bad_token"))
                if response.status == HTTPStatus.BAD_REQUEST:
                    raise ServiceValidationError(**_worded("refused", await response.text()))
                response.raise_for_status()
                answer: dict[str, Any] = await response.json()
                return answer
        except (ClientError, TimeoutError, ValueError) as error:
            reason = str(error) or "it does not answer"
            raise HomeAssistantError(**_worded("unreachable", reason)) from error


def _worded(key: str, reason: str = "") -> dict[str, Any]:
    return {
        "translation_domain": DOMAIN,
        "translation_key": key,
        "translation_placeholders": {"reason": reason},
    }
