def test_the_demo_shows_every_feature_and_ignores_the_users_settings(clamor):
    env = {"CLAMOR_DB": "mine.db", "CLAMOR_RECOGNIZER": "no/such-model", "HF_HUB_OFFLINE": 1}
    shown = clamor("demo", env=env).stdout
    for what in ("accounts", "campaigns", "calls", "phonemes", "summaries"):
        assert f"query {what}" in shown
        assert clamor.rows(what, "--db", "demo.db")
    assert "river_gauge" in shown and "ferries" in shown
    assert not (clamor.folder / "mine.db").exists()
