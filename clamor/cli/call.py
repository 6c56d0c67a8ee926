import secrets
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from clamor.cli.call_options import NEW_FILE, SOUND, check_apart, setup_of, with_setup
from clamor.cli.options import KAFKA, with_settings
from clamor.cli.output import PRINTERS, note
from clamor.errors import ClamorError
from clamor.events import CallSetup
from clamor.processors.voip.results import Call, CallSecond
from clamor.settings import Settings

if TYPE_CHECKING:
    from clamor.streams.audio.calling import Caller

_STORE_EVERY = 60


@click.command()
@click.argument("source", metavar="IN", type=SOUND)
@click.option("--out", type=NEW_FILE, metavar="OUT.wav", help="Write what the listener hears.")
@with_setup
@click.option("--trace", type=NEW_FILE, help="Lose the packets that this file marks with 1.")
@click.option("--stream", metavar="SSRC", help="If IN is a capture: the stream to speak.")
@click.option("--realtime", is_flag=True, help="Take as long as the call, and show live figures.")
@click.option("--transcribe", is_flag=True, help="Store the words that the listener hears.")
@click.option("--pcap", type=NEW_FILE, help="Write the packets that reach the listener.")
@click.option("--to", metavar="HOST:PORT", help="Send them over UDP too, in real time.")
@click.option("--sdp", type=NEW_FILE, help="With --to: describe the stream, for its receiver.")
@click.option(
    "--wait", type=click.FloatRange(0, 3600), metavar="S", help="Pause after writing --sdp."
)
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
@with_settings("db", "recognizer", "model", *KAFKA)
def call(
    settings: Settings, chosen: dict[str, Any], source: Path, form: str, **options: Any
) -> None:
    """Simulate a call that carries the speech in IN, and store its figures.

    With --broker, the speech goes to the audio topic unencrypted, and a worker stores them.
    """
    from clamor.streams.audio.calling import Caller
    from clamor.streams.audio.speech import read_speech
    from clamor.streams.audio.trace import read_trace

    setup = setup_of(chosen)
    _check(settings, setup, source, options)
    speech = read_speech(source, options["stream"])
    first = next(speech)  # a file that cannot be read should leave nothing behind
    caller = Caller(
        call_id=secrets.token_hex(8),
        setup=setup,
        key=settings.srtp_key,
        trace=read_trace(options["trace"]) if options["trace"] else b"\0",
        realtime=bool(options["realtime"] or options["to"]),
    )
    with ExitStack() as stack:
        _attach_outputs(stack, caller, options)
        if options["transcribe"]:
            _transcribe(stack, settings, caller)
        if caller.realtime:
            _hang_up_on_ctrl_c(caller)
        figures = place(settings, caller, chain([first], speech))
    if form == "json":
        click.echo(msgspec.json.encode(figures))
    else:
        fields = msgspec.structs.asdict(figures)
        rows = [{"figure": n, "value": _shown(v)} for n, v in fields.items() if n != "setup"]
        PRINTERS["table"](["figure", "value"], [[row for row in rows if row["value"]]])


def _hang_up_on_ctrl_c(caller: "Caller") -> None:
    """A second Ctrl-C aborts."""

    def hang_up(*_: object) -> None:
        caller.hung_up = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, hang_up)


def place(settings: Settings, caller: "Caller", speech: Iterable[bytes]) -> Call:
    """Store the figures as they come, or leave that to a worker if there is a broker."""
    caller.check()
    if settings.broker:
        from clamor.streams.batch import Batch
        from clamor.streams.kafka.sender import Sender

        with Sender(settings, kind="audio") as sender:
            note(f"The topic {sender.topic.name} carries this call's speech unencrypted.")
            caller.forward = lambda frames: sender.send(Batch(events=frames))
            if caller.realtime:
                caller.watch = _show
            return caller.place(speech)

    from clamor.storage.store import Store
    from clamor.streams.audio.figures import FigureWriter

    def watch(second: CallSecond, call: Call) -> None:
        if caller.realtime:
            _show(second, call)
        writer.add(second, call)

    with Store.open(settings.db) as store:
        writer, caller.watch = FigureWriter(store, 1 if caller.realtime else _STORE_EVERY), watch
        return caller.place(speech)


def demonstrate(settings: Settings) -> None:
    """The same synthetic voice over the same bad network, bare and protected."""
    from clamor.processors.voip.synthetic import voice
    from clamor.streams.audio.calling import Caller

    speech = [voice(seconds=12).tobytes()]
    for setup in (CallSetup(loss=0.15, protection="none"), CallSetup(loss=0.15)):
        place(settings, Caller(call_id=f"synthetic-{setup.protection}", setup=setup), speech)


def _check(settings: Settings, setup: CallSetup, source: Path, options: dict[str, Any]) -> None:
    check_apart(source, *(options[name] for name in ("out", "pcap", "sdp", "trace")))
    if options["out"] and options["out"].suffix.lower() not in (".wav", ""):
        raise click.UsageError("--out writes a WAV file. End its name in .wav.")
    if options["trace"] and setup.loss:
        raise click.UsageError("--trace and --loss each say what is lost. Give one of them.")
    if options["sdp"] and not options["to"]:
        raise click.UsageError("--sdp describes what --to sends. Give both.")
    if options["sdp"] and setup.cipher.startswith("srtp") and not settings.srtp_key:
        raise ClamorError(
            "A random key is never written down, so the receiver could not decrypt this call. "
            "Set CLAMOR_SRTP_KEY to a key of your own."
        )
    if setup.cipher == "lorenz":
        note("The Lorenz cipher is for study. It has no authentication, and keeps nothing secret.")


def _attach_outputs(stack: ExitStack, caller: "Caller", options: dict[str, Any]) -> None:
    from clamor.streams.audio import outlets
    from clamor.streams.audio.captures import sdp

    if options["out"]:
        caller.hear = stack.enter_context(outlets.wav_writer(options["out"])).writeframesraw
    if options["pcap"]:
        file = stack.enter_context(outlets.replacing(options["pcap"]))
        caller.outlets = [outlets.CaptureOutlet(file, caller.setup)]
    if options["to"]:
        udp = stack.enter_context(closing(outlets.UdpOutlet(options["to"])))
        caller.outlets = [*caller.outlets, udp]
        if options["sdp"]:
            with outlets.replacing(options["sdp"], private=True) as file:
                file.write(sdp.describe(caller.setup, udp.host, udp.port, caller.key).encode())
    time.sleep(options["wait"] or 0)


def _transcribe(stack: ExitStack, settings: Settings, caller: "Caller") -> None:
    """What is heard becomes audio like any other, under the call's id."""
    from clamor.processors.speech.processor import Speech
    from clamor.storage.store import Store
    from clamor.streams.audio.overhearing import overhearing
    from clamor.streams.kafka.sender import Sender
    from clamor.streams.pipeline import Pipeline

    submit: Callable[[Any], object]
    if settings.broker:
        submit = stack.enter_context(Sender(settings, kind="audio")).send
    else:
        pipeline = Pipeline(stack.enter_context(Store.open(settings.db)), settings, kind="audio")
        for speech in (each for each in pipeline.processors if isinstance(each, Speech)):
            _ = speech.listener  # before the call's clock starts
        stack.callback(pipeline.drain)
        stack.enter_context(pipeline.background())
        submit = pipeline.submit
    caller.overhear = stack.enter_context(overhearing(caller.call_id, caller.realtime, submit))


def _show(second: CallSecond, call: Call) -> None:
    note(
        f"{call.seconds:6.1f} s  lost {second.network_loss:4.0%}, {second.residual_loss:4.0%} "
        f"after repair  {second.payload_kbps:5.1f} kbit/s  {second.mouth_to_ear_ms:4.0f} ms  "
        f"MOS {second.mos:.2f}"
    )


def _shown(value: object) -> str:
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
