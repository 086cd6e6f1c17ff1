-- Stores new parts of a table, less the rows that the parts they replace hold already.
-- A bundle whose rows go different ways is split, and every part that had it gets all its pieces.
CREATE OR REPLACE TEMP TABLE incoming AS {incoming};

CREATE OR REPLACE TEMP TABLE fates AS
WITH stored AS (
    -- Equal rows are paired off by their occurrence.
    SELECT rowid AS stored_row, *, row_number() OVER (PARTITION BY hash({columns}) ORDER BY rowid) AS occurrence
    FROM store.{table}
    WHERE bundle_id IN (SELECT bundle_id FROM store.bundles WHERE part_id IN ({retired}))
),

arrived AS (
    SELECT rowid AS incoming_row, *, row_number() OVER (PARTITION BY hash({columns}) ORDER BY rowid) AS occurrence
    FROM incoming
)

SELECT stored_row, bundle_id, incoming_row, part_id
FROM stored
LEFT JOIN arrived ON stored.occurrence = arrived.occurrence AND {same_values};

CREATE OR REPLACE TEMP TABLE pieces AS
SELECT bundle_id, part_id, CASE WHEN place = 1 THEN bundle_id ELSE nextval('store.pieces') END AS piece_id
FROM (
    SELECT bundle_id, part_id, row_number() OVER (PARTITION BY bundle_id ORDER BY count(*) DESC, part_id) AS place
    FROM fates
    GROUP BY bundle_id, part_id
);

UPDATE store.{table} AS stored
SET bundle_id = piece_id
FROM fates
JOIN pieces ON pieces.bundle_id = fates.bundle_id AND pieces.part_id IS NOT DISTINCT FROM fates.part_id
WHERE stored.rowid = stored_row AND piece_id != fates.bundle_id;

INSERT INTO store.bundles
SELECT bundles.part_id, piece_id FROM store.bundles JOIN pieces USING (bundle_id) WHERE piece_id != bundle_id
UNION ALL
SELECT part_id, piece_id FROM pieces WHERE part_id IS NOT NULL;

INSERT INTO store.{table}
SELECT * FROM incoming ANTI JOIN fates ON incoming.rowid = incoming_row ORDER BY incoming.rowid;
