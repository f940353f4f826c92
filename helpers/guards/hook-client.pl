# Hands a hook's event to the hook server: `perl hook-client.pl "HOOK ARGUMENTS" FALLBACK...`.
# Unless a whole reply comes, it runs the FALLBACK command, which does the same work by itself.
#
# The agent waits for this three times in each tool call, and Perl starts five times faster than
# Python. It loads no module, for the same reason.
my ($hook, @fallback) = @ARGV;
my ($AF_UNIX, $SOCK_STREAM, $SHUT_WR, $GREETING_S) = (1, 1, 1, 3);
binmode $_ for STDIN, STDOUT, STDERR;
undef $/;
$SIG{PIPE} = sub { };
my $event = <STDIN>;

sub ask_server {
    # An address holds only 108 bytes, so it goes through the open folder.
    open(my $folder, "<", "$ENV{AGENT_TERMINAL_DATA_DIR}/run") or return;
    socket(my $server, $AF_UNIX, $SOCK_STREAM, 0) or return;
    binmode $server;
    my $address = pack("S Z108", $AF_UNIX, "/proc/self/fd/" . fileno($folder) . "/hooks.sock");
    local $SIG{ALRM} = sub { };  # interrupts the wait for a server that hangs
    alarm $GREETING_S;
    my $is_greeted = connect($server, $address) && sysread($server, my $greeting, 1);
    alarm 0;
    $is_greeted or return;
    select((select($server), $| = 1)[0]);
    print $server join("\0", $hook, map("$_=$ENV{$_}", keys %ENV), "", $event) or return;
    shutdown($server, $SHUT_WR);
    return <$server> =~ /\A(\d)(.*)\0\z/s;
}

if (my ($status, $text) = ask_server()) {
    print { $status ? STDERR : STDOUT } $text;
    exit $status;
}
open(my $command, "|-", @fallback) or die "Agent Terminal: $fallback[0]: $!\n";
binmode $command;
print $command $event;
exit !close($command);
