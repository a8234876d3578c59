"""Spaces in the cluster: whole or absent, downloaded once, and refitted when they have aged."""

import stat

import pytest
from indexed import documents
from platformdirs import user_cache_path

from unbury.errors import UnburyError
from unbury.opensearch.collection import open_collection
from unbury.opensearch.store import blobs, spaces
from unbury.opensearch.store.indices import Store
from unbury.workflows.search import search
from unbury.workflows.spaces import Recipe, delete_space, fit_and_store

OTHER_WORDS = {
    "bake": ("sourdough loaf", "flour yeast oven crust dough knead starter rye"),
    "sail": ("ocean regatta", "mast keel rudder harbour anchor spinnaker crew tide"),
}


@pytest.fixture(autouse=True)
def small_chunks_and_no_copies(monkeypatch):
    monkeypatch.setattr(blobs, "_CHUNK_BYTES", 600)
    monkeypatch.setattr(spaces, "_loaded", {})


def fit(site, **recipe):
    return fit_and_store(site.store, Recipe(open_collection(site.client, site.index), **recipe))


def forget_copies(site):
    spaces._loaded.clear()
    for manifest in spaces.list_manifests(site.store, site.index):
        blobs._cache_file(manifest.blob.sha256).unlink(missing_ok=True)


def stored_keys(site, name):
    return site.store.ids(site.store.spaces, name=name)


def test_a_space_comes_back_as_it_was_stored_and_is_downloaded_once(site):
    manifest, space = fit(site.create())
    forget_copies(site)
    requests = []
    with site.watching(lambda url, body, send: requests.append(url) or send()):
        for _ in range(2):
            assert spaces.find_space(site.store, manifest.name)[1].checksum == space.checksum
            spaces._loaded.clear()  # as in a new process
    assert len(requests) == 2 + len(manifest.blob.keys) > 4
    folder = user_cache_path("unbury") / "spaces"
    assert not any(
        stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())
    )


def test_a_damaged_copy_and_a_missing_disk_do_no_harm(site, tmp_path, monkeypatch):
    manifest, space = fit(site.create())
    blobs._cache_file(manifest.blob.sha256).write_bytes(b"torn")
    for _ in range(2):
        spaces._loaded.clear()
        assert spaces.find_space(site.store, manifest.name)[1].checksum == space.checksum
        (tmp_path / "a file").touch()
        monkeypatch.setattr(blobs, "user_cache_path", lambda _: tmp_path / "a file")


def test_a_fit_that_dies_leaves_the_old_space_and_the_next_clears_up(site):
    old, space = fit(site.create())
    site.put(documents(topics=OTHER_WORDS))

    def observe(url, body, send):
        if b'"kind":"space"' in body:
            raise KeyboardInterrupt
        return send()

    with site.watching(observe), pytest.raises(KeyboardInterrupt):
        fit(site)
    forget_copies(site)
    assert spaces.find_space(site.store, old.name)[1].checksum == space.checksum
    site.put(documents(3, 10))
    new, _ = fit(site)
    assert stored_keys(site, new.name) == {new.name, *new.blob.keys}


def test_a_space_with_a_missing_chunk_is_never_loaded_and_a_run_replaces_it(site):
    manifest, _ = fit(site.create())
    site.client.delete(index=site.store.spaces, id=manifest.blob.keys[1])
    forget_copies(site)
    assert search(site.store, site.job()).space is None
    site.run()
    forget_copies(site)
    assert search(site.store, site.job()).space == manifest.name


def test_a_space_belongs_to_its_fields_language_and_query(site):
    whole, topic = fit(site.create())[0], fit(site, query="sedan")[0]
    assert (whole.documents, topic.documents) == (30, 10)
    assert search(site.store, site.job(fields=["text", "title"])).space == whole.name
    assert search(site.store, site.job(fit_query="sedan")).space == topic.name
    assert search(site.store, site.job(fields=["text"])).space == whole.name
    assert search(site.store, site.job(fields=["text"], fit_query="guitar")).space is None
    assert search(site.store, site.job(language="de")).space is None
    delete_space(site.store, topic.name)
    assert spaces.list_manifests(site.store, site.index) == [whole]
    assert not stored_keys(site, topic.name)


def fitted(site):
    (manifest,) = spaces.list_manifests(site.store, site.index)
    return manifest.fitted


def test_a_space_that_no_longer_knows_the_words_is_refitted(site):
    site.create().run()
    first = fitted(site)
    site.run()
    assert fitted(site) == first
    site.put(documents(20, topics=OTHER_WORDS))
    assert site.run()["known_words"] > 0.9 and fitted(site) > first


def test_words_that_a_refit_cannot_learn_cause_only_one(site):
    site.create(sources=documents() | documents(20, topics=OTHER_WORDS))
    assert site.run(fit_query="sedan")["known_words"] < 0.5
    first = fitted(site)
    site.run(fit_query="sedan")
    assert fitted(site) == first


def test_refit_after_an_age_keeps_ids_and_dimensions(site):
    fit(site.create(), dimensions=4)
    clusters, first = site.run()["clusters"], fitted(site)
    assert site.run(refit_after="1d")["changes"] == [] and fitted(site) == first
    assert [c["id"] for c in site.run(refit_after="0s")["clusters"]] == [c["id"] for c in clusters]
    (manifest,) = spaces.list_manifests(site.store, site.index)
    assert manifest.fitted > first and manifest.dimensions == 4


def test_our_indices_hold_no_word_of_a_single_document(site):
    sources = documents()
    sources["cat0"]["title"] += " Zanzibar"
    site.create(sources=sources).run()
    for index in (site.store.clusters, site.store.jobs):
        assert "zanzibar" not in str(site.sources(index)).lower()
    (manifest,) = spaces.list_manifests(site.store, site.index)
    assert b"zanzibar" not in blobs.read_blob(site.store, manifest.blob).lower()


def test_foreign_indices_and_newer_formats_are_refused(site):
    site.create(f"{site.index}-clusters", {})
    with pytest.raises(UnburyError, match="unbury did not create it"):
        Store(site.client, site.index).prepare()
    meta = {"_meta": {"unbury": {"format": 3}}}
    site.client.indices.put_mapping(index=f"{site.index}-clusters", body=meta)
    with pytest.raises(UnburyError, match="format version 3"):
        Store(site.client, site.index).prepare()
    manifest, _ = fit(site.create())
    site.client.update(index=site.store.spaces, id=manifest.name, body={"doc": {"format": 2}})
    with pytest.raises(UnburyError, match="format version 2"):
        search(site.store, site.job())
    site.client.delete(index=site.store.spaces, id=manifest.name, refresh=True)
