-- Times are milliseconds since 1970, offsets are code points, and JSON is TEXT.
-- {{serial}} and {{bytes}} stand for each database's own type.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE users (
    name     TEXT PRIMARY KEY,
    role     TEXT NOT NULL,
    cleared  BOOLEAN NOT NULL,
    disabled BOOLEAN NOT NULL DEFAULT FALSE,
    password TEXT NOT NULL DEFAULT '',
    sso      TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX users_sso ON users (sso) WHERE sso <> '';

-- Sessions, API tokens and one-time links, by the SHA-256 of the secret.
CREATE TABLE secrets (
    digest  TEXT PRIMARY KEY,
    kind    TEXT NOT NULL,
    owner   TEXT NOT NULL,
    name    TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE TABLE attempts (
    subject TEXT PRIMARY KEY,
    tries   BIGINT NOT NULL,
    latest  BIGINT NOT NULL
);

CREATE TABLE history (
    number {{serial}},
    at     BIGINT NOT NULL,
    who    TEXT NOT NULL,
    action TEXT NOT NULL,
    note   BIGINT,
    record BIGINT,
    detail TEXT NOT NULL
);
CREATE INDEX history_who ON history (who, number);
CREATE INDEX history_note ON history (note, number) WHERE note IS NOT NULL;
CREATE INDEX history_record ON history (record, number) WHERE record IS NOT NULL;

-- A de-identified copy is a note of its own, whose source is the original.
CREATE TABLE notes (
    number       {{serial}},
    id           TEXT NOT NULL UNIQUE,
    lang         TEXT NOT NULL,
    patient      TEXT NOT NULL,
    date         TEXT NOT NULL,
    words        BIGINT NOT NULL,
    length       BIGINT NOT NULL,
    digest       TEXT NOT NULL,
    source       BIGINT REFERENCES notes,
    deidentified BOOLEAN NOT NULL,
    chosen       BOOLEAN NOT NULL
);
CREATE INDEX notes_patient ON notes (patient, number);
CREATE INDEX notes_chosen ON notes (number) WHERE chosen;
CREATE INDEX notes_source ON notes (source) WHERE source IS NOT NULL;

-- Never changed, so that offsets never shift. Bytes, since PostgreSQL's TEXT cannot hold NUL.
CREATE TABLE texts (
    note BIGINT PRIMARY KEY REFERENCES notes,
    meta TEXT NOT NULL,
    ext  TEXT NOT NULL,
    body {{bytes}} NOT NULL
);

CREATE TABLE suggestions (
    note  BIGINT PRIMARY KEY REFERENCES notes,
    marks TEXT NOT NULL
);

-- One set of marks on one note: its base, overlaid with its edits.
CREATE TABLE layers (
    number   {{serial}},
    note     BIGINT NOT NULL REFERENCES notes,
    kind     TEXT NOT NULL,
    owner    TEXT NOT NULL,
    position BIGINT NOT NULL DEFAULT 0,
    version  BIGINT NOT NULL DEFAULT 0,
    finished BOOLEAN NOT NULL DEFAULT FALSE,
    touched  BIGINT NOT NULL DEFAULT 0,
    UNIQUE (note, kind, owner)
);
CREATE INDEX layers_queue ON layers (kind, owner, position);

CREATE TABLE bases (
    layer BIGINT PRIMARY KEY REFERENCES layers,
    marks TEXT NOT NULL
);

CREATE TABLE edits (
    layer   BIGINT NOT NULL REFERENCES layers,
    id      TEXT NOT NULL,
    version BIGINT NOT NULL,
    who     TEXT NOT NULL,
    mark    TEXT NOT NULL,
    PRIMARY KEY (layer, id)
);
CREATE INDEX edits_since ON edits (layer, version);

-- Models, vocabularies and built datasets, which workers on other machines need too.
CREATE TABLE files (
    number  {{serial}},
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    created BIGINT NOT NULL,
    info    TEXT NOT NULL,
    size    BIGINT NOT NULL
);

-- A file comes in parts, since neither database takes a value of more than 1 GB.
CREATE TABLE file_parts (
    file BIGINT NOT NULL REFERENCES files ON DELETE CASCADE,
    part BIGINT NOT NULL,
    body {{bytes}} NOT NULL,
    PRIMARY KEY (file, part)
);

-- What the latest job of a kind made of a note: a document, as compressed JSON whose offsets are bytes.
CREATE TABLE outputs (
    kind TEXT NOT NULL,
    note BIGINT NOT NULL REFERENCES notes,
    body {{bytes}} NOT NULL,
    PRIMARY KEY (kind, note)
);

CREATE TABLE trained_on (
    model BIGINT NOT NULL REFERENCES files ON DELETE CASCADE,
    note  BIGINT NOT NULL REFERENCES notes,
    PRIMARY KEY (model, note)
);

CREATE TABLE forms (
    number  {{serial}},
    id      TEXT NOT NULL UNIQUE,
    title   TEXT NOT NULL,
    unit    TEXT NOT NULL DEFAULT '',
    version BIGINT NOT NULL
);

CREATE TABLE form_versions (
    form    BIGINT NOT NULL REFERENCES forms,
    version BIGINT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (form, version)
);

CREATE TABLE checks (
    number     {{serial}},
    form       BIGINT NOT NULL REFERENCES forms,
    seed       BIGINT NOT NULL,
    patients   BIGINT NOT NULL,
    abstractor TEXT NOT NULL,
    created    BIGINT NOT NULL
);

-- A filled form. With a blind_check, it is a blank copy that somebody fills unaided.
-- Its place is the first note of its note or patient, so that the order is the same whichever worker finishes first.
CREATE TABLE records (
    number      {{serial}},
    form        BIGINT NOT NULL REFERENCES forms,
    blind_check BIGINT NOT NULL DEFAULT 0,
    id          TEXT NOT NULL,
    event       TEXT NOT NULL,
    instance    BIGINT NOT NULL,
    patient     TEXT NOT NULL,
    place       BIGINT NOT NULL DEFAULT 0,
    notes       TEXT NOT NULL DEFAULT '[]',
    failure     TEXT NOT NULL DEFAULT '',
    version     BIGINT NOT NULL DEFAULT 0,
    waiting     BIGINT NOT NULL DEFAULT 0,
    certainty   DOUBLE PRECISION NOT NULL DEFAULT 1,
    cells       TEXT NOT NULL DEFAULT '{}',
    hidden      TEXT NOT NULL DEFAULT '{}',
    UNIQUE (form, blind_check, id, event, instance)
);
CREATE INDEX records_order ON records (form, blind_check, place, number);
CREATE INDEX records_waiting ON records (form, blind_check, certainty, number) WHERE waiting > 0;

CREATE TABLE jobs (
    number   {{serial}},
    kind     TEXT NOT NULL,
    settings TEXT NOT NULL,
    queue    TEXT NOT NULL,
    who      TEXT NOT NULL,
    state    TEXT NOT NULL,
    total    BIGINT NOT NULL,
    done     BIGINT NOT NULL DEFAULT 0,
    failed   BIGINT NOT NULL DEFAULT 0,
    skipped  BIGINT NOT NULL DEFAULT 0,
    pending  BIGINT NOT NULL,
    failure  TEXT NOT NULL DEFAULT '',
    created  BIGINT NOT NULL
);

-- The ticket is the one queue entry that may work on the step, and beat its last sign of life.
-- Errors counts the tries that failed, and crashes those that began and never ended.
CREATE TABLE steps (
    job     BIGINT NOT NULL REFERENCES jobs,
    number  BIGINT NOT NULL,
    ticket  BIGINT NOT NULL DEFAULT 0,
    beat    BIGINT NOT NULL DEFAULT 0,
    errors  BIGINT NOT NULL DEFAULT 0,
    crashes BIGINT NOT NULL DEFAULT 0,
    done    BOOLEAN NOT NULL DEFAULT FALSE,
    notes   TEXT NOT NULL,
    PRIMARY KEY (job, number)
);
CREATE INDEX steps_alive ON steps (beat) WHERE NOT done;

CREATE TABLE set_aside (
    job     BIGINT NOT NULL REFERENCES jobs,
    note    BIGINT NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX set_aside_job ON set_aside (job, note);

CREATE TABLE workers (
    name        TEXT PRIMARY KEY,
    alive_until BIGINT NOT NULL,
    body        TEXT NOT NULL
);
