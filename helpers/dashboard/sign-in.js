// Runs on Home Assistant's origin. Leaves the tokens where its frontend looks for them.
async (username, password) => {
  const clientId = `${location.origin}/`;
  const post = async (path, body) => {
    const response = await fetch(`${location.origin}/auth/${path}`, { method: "POST", body });
    if (!response.ok) throw new Error(`The temporary user's sign-in got ${response.status}.`);
    return response.json();
  };
  const step = (path, fields) => post(path, JSON.stringify({ client_id: clientId, ...fields }));
  const flow = await step("login_flow", { handler: ["homeassistant", null], redirect_uri: clientId });
  const { result } = await step(`login_flow/${flow.flow_id}`, { username, password });
  const grant = { grant_type: "authorization_code", code: result, client_id: clientId };
  const tokens = await post("token", new URLSearchParams(grant));
  const expires = Date.now() + tokens.expires_in * 1000;
  localStorage.hassTokens = JSON.stringify({ ...tokens, hassUrl: location.origin, clientId, expires });
}
