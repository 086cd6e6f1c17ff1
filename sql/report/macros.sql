-- Why a pair has no graph, in plain words. A server's own fault is passed on as it is.
CREATE OR REPLACE TEMP MACRO plain_reason(reason, will_retry) AS CASE reason
    WHEN 'no chains' THEN 'The model gave no chain.'
    WHEN 'refusal' THEN 'The model refused to answer.'
    WHEN 'cut off' THEN 'The reply was cut off at the token limit.'
    WHEN 'unreadable reply' THEN 'No chain could be read from the reply.'
    WHEN 'empty reply' THEN 'The reply was empty.'
    WHEN 'cause and effect are the same' THEN 'The pair’s cause and effect are the same event.'
    WHEN 'too few members agree' THEN 'Too few members of the crowd agree on a path.'
    WHEN 'no intermediate event' THEN 'The model named no step between the cause and the effect.'
    WHEN 'effect not reached' THEN 'No chain reaches the effect.'
    WHEN 'runs backwards' THEN 'The chains run from the effect to the cause.'
    ELSE reason
END || CASE WHEN will_retry THEN ' The next run tries again.' ELSE '' END
