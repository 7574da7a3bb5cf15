-- One row per row of incoming_tracks, in its order.
SELECT track_id FROM incoming_tracks JOIN tracks USING (track_uri) ORDER BY number;
