// Approving and revoking the keys of the SSH attach helper.
import { useLive } from "../panels/live";
import { settings } from "../panels/operations";
import { Button, Guarded } from "../panels/widgets";
import { EntryForm, Section } from "./forms";

export function SshSection() {
  const { data, error } = useLive("settings", settings.sshKeys);
  if (!data?.keys) return null;
  const approve = (code: string) => settings.approveKey({ code });
  return (
    <Section title="SSH">
      <p class="muted">
        In an SSH shell, run <kbd>{data.helper} pair</kbd> and enter its code here. The key that it
        gets opens this terminal.
      </p>
      <Guarded error={error}>
        <EntryForm label="Pairing code" action="Approve" submit={approve} />
        {data.keys.map(({ id, name, paired }) => (
          <div key={id} class="row">
            <span class="grow key">{name}</span>
            <span class="muted">{new Date(paired * 1000).toLocaleDateString()}</span>
            <Button aria-label={`Revoke ${name}`} onClick={() => settings.revokeKey({ id })}>
              Revoke
            </Button>
          </div>
        ))}
      </Guarded>
    </Section>
  );
}
