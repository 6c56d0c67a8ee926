from random import Random

import msgspec
import numpy as np
import pystoi
import pytest
from msgspec.structs import replace

from clamor.events import CallSetup
from clamor.processors.voip import emodel, paper
from clamor.processors.voip.embsd import embsd
from clamor.processors.voip.simulation import simulate
from clamor.processors.voip.sweep import leaders
from clamor.processors.voip.synthetic import voice
from tests.processors.voip.calls import SPEECH

LONG = voice(seconds=20, seed=1)
CODECS = pytest.mark.parametrize("codec", ["opus", "amr-wb"])


def lag(heard, spoken=SPEECH):
    spectrum = np.fft.rfft(heard) * np.fft.rfft(spoken).conj()
    return int(np.roll(np.fft.irfft(spectrum), 2000)[:4000].argmax()) - 2000


@CODECS
@pytest.mark.parametrize("protection", ["auto", "none", "interleave", "redundancy", "erasure"])
def test_a_clean_line_gives_the_speech_back_aligned(codec, protection):
    spoken = SPEECH[:40_123]
    heard, call, seconds = simulate(spoken, CallSetup(codec=codec, protection=protection))
    assert len(heard) == len(spoken)
    assert abs(lag(heard, spoken)) <= 3
    assert (call.frames, call.packets, call.residual_loss, call.ended) == (126, 126, 0, True)
    assert [second.frames for second in seconds] == [50, 50, 26]


@pytest.mark.parametrize("samples", [1, 95, 320, 321, 15_999, 16_000, 16_001])
def test_any_length_comes_back_as_long(samples):
    for protection in ("auto", "interleave"):
        assert len(simulate(SPEECH[:samples], CallSetup(protection=protection)).heard) == samples


@pytest.mark.parametrize("seed", range(60))
def test_any_setup_keeps_to_its_bitrate_and_delay(seed):
    random = Random(seed)
    codec = random.choice(["opus", "amr-wb"])
    schemes = ["auto", "auto", "none", "interleave", "redundancy", "erasure"]
    protection = random.choice(schemes + ["opus-fec"] * (codec == "opus"))
    low = protection in ("auto", "none")
    setup = CallSetup(
        codec=codec,
        protection=protection,
        bitrate=random.choice([14.6, 16, 23.05, 40, 128, *[6.6, 9] * low]),
        max_delay=random.choice([40, 70, 160, 320, *[0, 20] * low]),
        cipher=random.choice(["srtp", "srtp-cm", "lorenz", "none"]),
        packing=random.choice(["octet-aligned", "bandwidth-efficient"]),
        dtx=random.random() < 0.4,
        loss=random.choice([0, 0.05, 0.3, 0.6, 1]),
        jitter=random.choice([0, 15, 1000]),
        **{name: random.choice([0, 0, 0.1, 1]) for name in ("reorder", "duplicate", "tamper")},
        seed=seed,
    )
    heard, call, seconds = simulate(SPEECH[:48_000], setup)
    assert (len(heard), call.frames) == (48_000, 150)
    assert call.payload_kbps <= setup.bitrate
    assert max(second.added_delay_ms for second in seconds) <= setup.max_delay
    assert 1 <= call.mos <= 4.5


@CODECS
def test_auto_repairs_most_loss_and_beats_interleaving(codec):
    setup = CallSetup(codec=codec, loss=0.2)
    auto = simulate(LONG, setup).call
    interleaved = simulate(LONG, replace(setup, protection="interleave")).call
    assert auto.network_loss == interleaved.network_loss == interleaved.residual_loss
    assert auto.residual_loss < auto.network_loss / 3
    assert auto.mos > interleaved.mos + 0.5
    assert auto.stoi > interleaved.stoi


@CODECS
def test_auto_costs_nothing_on_a_clean_line(codec):
    auto = simulate(SPEECH, CallSetup(codec=codec))
    assert np.array_equal(
        auto.heard, simulate(SPEECH, CallSetup(codec=codec, protection="none"))[0]
    )
    assert auto.seconds[-1].added_delay_ms == 0


def test_auto_follows_the_reports_and_not_the_setup():
    """The setup says that nothing is lost. A trace loses a quarter, for a while."""
    trace = [False] * 150 + [False, False, False, True] * 75 + [False] * 1000
    seconds = simulate(LONG, CallSetup(codec="amr-wb"), trace).seconds
    assert seconds[2].mos > 4.3
    assert all(s.network_loss > 0.2 and s.residual_loss == 0 for s in seconds[5:9])
    assert (seconds[-1].mos, seconds[-1].added_delay_ms) == (pytest.approx(4.42, abs=0.02), 0)


@pytest.mark.parametrize("protection", ["redundancy", "erasure"])
@pytest.mark.parametrize("dtx", [False, True])
@CODECS
def test_a_repaired_call_sounds_exactly_like_a_clean_one(codec, protection, dtx):
    setup = CallSetup(codec=codec, protection=protection, dtx=dtx)
    mended = simulate(SPEECH, setup, [False] * 30 + [True] * 2 + [False] * 300)
    assert mended.call.frames_recovered == 2
    assert np.array_equal(mended.heard, simulate(SPEECH, setup).heard)


def test_opus_in_band_fec_turns_on_with_loss():
    call = simulate(LONG, CallSetup(protection="opus-fec", loss=0.1, burst=1)).call
    assert call.frames_partial > call.frames_concealed
    assert call.added_delay_ms == 20


def test_dtx_saves_bits_and_is_not_counted_as_loss():
    pausing = np.concatenate([SPEECH[:16_000], np.zeros(48_000, np.int16), SPEECH[:16_000]])
    for codec in ("opus", "amr-wb"):
        call = simulate(pausing, CallSetup(codec=codec, dtx=True)).call
        assert call.packets < 160
        assert (call.frames, call.residual_loss, call.network_loss) == (250, 0, 0)


def test_tampered_replayed_late_and_lost_packets_are_counted_apart():
    def call(**network):
        return simulate(LONG, CallSetup(protection="none", **network)).call

    tampered, repeated, jittery = call(tamper=0.1), call(duplicate=0.1), call(jitter=30)
    assert 70 < tampered.packets_tampered == tampered.frames_concealed < 130
    assert 70 < repeated.packets_replayed < 130
    assert repeated.frames_concealed == 0
    assert 0 < jittery.packets_late == jittery.frames_concealed < 50
    assert jittery.mouth_to_ear_ms > repeated.mouth_to_ear_ms + 50
    assert tampered.packets_lost == repeated.packets_lost == jittery.packets_lost == 0
    assert call(reorder=0.1).residual_loss < 0.03


def test_a_seed_fixes_the_call_whatever_the_cipher():
    setup = CallSetup(loss=0.1, jitter=10, seed=4)
    heard = simulate(SPEECH, setup).heard
    for cipher in ("srtp", "lorenz"):
        assert np.array_equal(heard, simulate(SPEECH, replace(setup, cipher=cipher)).heard)
    assert not np.array_equal(heard, simulate(SPEECH, replace(setup, seed=5)).heard)


def test_a_call_goes_on_through_the_wrap_of_its_numbers(monkeypatch):
    expected = simulate(SPEECH, CallSetup(loss=0.1))
    numbers = {15: 65_500, 32: 2**32 - 9000}
    monkeypatch.setattr("secrets.randbits", numbers.get)
    assert simulate(SPEECH, CallSetup(loss=0.1)).call == expected.call


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        ({"loss": 0.8}, "burst of 4.0"),
        ({"codec": "amr-wb", "protection": "opus-fec"}, "needs the codec opus"),
        ({"codec": "amr-wb", "bitrate": 6}, "6.6"),
        ({"protection": "interleave", "max_delay": 20}, "40"),
        ({"protection": "erasure", "bitrate": 10}, "13.2"),
    ],
)
def test_an_impossible_setup_says_why(setup, reason):
    with pytest.raises(msgspec.ValidationError, match=reason):
        msgspec.convert(setup, CallSetup)


def test_the_e_model_has_the_standards_values():
    assert emodel.delay_impairment(0) == pytest.approx(129 - 128.846, abs=0.001)
    assert emodel.mos("amr-wb", impairment=0, loss=0, delay_ms=0) == pytest.approx(4.5, abs=0.001)
    assert emodel.with_loss("amr-wb", 8, 0.046) == pytest.approx((8 + 95) / 2)
    assert emodel.delay_impairment(300) == pytest.approx(19.04 + 1.3, abs=0.3)


@pytest.mark.parametrize("loss", [0, 0.1, 0.3])
def test_stoi_is_close_to_the_reference(loss):
    heard, call, _ = simulate(LONG, CallSetup(loss=loss, protection="none"))
    assert call.stoi == pytest.approx(pystoi.stoi(LONG, heard, 16_000), abs=0.03)


def test_the_papers_encrypted_speech_is_noise_and_decrypts_exactly():
    clear, encrypted, decrypted = paper.encryption(SPEECH, mode=0).values()
    assert np.array_equal(clear, decrypted)
    assert abs(np.corrcoef(SPEECH, encrypted)[0, 1]) < 0.05
    assert embsd(SPEECH, SPEECH) == 0 < embsd(SPEECH, clear) < embsd(SPEECH, encrypted) / 3


@CODECS
@pytest.mark.parametrize("cipher", ["none", "lorenz"])
def test_damage_that_the_cipher_lets_through_lowers_the_score(codec, cipher):
    setup = CallSetup(codec=codec, cipher=cipher, protection="none")
    clean, damaged = (simulate(SPEECH, replace(setup, tamper=rate)).call for rate in (0, 0.2))
    assert damaged.residual_loss == pytest.approx(0.2, abs=0.06)
    assert damaged.frames_partial > 40
    assert damaged.mos < clean.mos - 0.3


def test_setups_are_compared_call_by_call():
    steady, best, mixed = [1.9, 2.9, 3.9], [2, 3, 4], [2.3, 2.5, 4]
    assert leaders([steady, best, mixed]) == [1, 2]
