CREATE SCHEMA supafone;
CREATE FUNCTION supafone.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN RAISE EXCEPTION USING MESSAGE = TG_ARGV[0] || ' are append-only'; END$$;
CREATE TABLE supafone.alerts (
    log bigint NOT NULL,
    id text NOT NULL,
    tenant text NOT NULL,
    destination text NOT NULL,
    is_urgent integer NOT NULL,
    held_until double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE supafone.audio_folders (
    path text NOT NULL
);
CREATE TABLE supafone.audio_purges (
    tenant text NOT NULL,
    digest text NOT NULL,
    since double precision NOT NULL,
    until double precision NOT NULL
);
CREATE TABLE supafone.calls (
    log bigint NOT NULL,
    tenant text NOT NULL,
    call_id text NOT NULL,
    setup text NOT NULL,
    started double precision NOT NULL,
    updated double precision NOT NULL,
    ended integer DEFAULT 0 NOT NULL,
    needs_person integer DEFAULT 0 NOT NULL,
    clean integer DEFAULT 1 NOT NULL,
    report text NOT NULL,
    owner bigint DEFAULT 0 NOT NULL,
    replaces bigint
)
WITH (fillfactor='80');
CREATE TABLE supafone.checkpoints (
    log bigint NOT NULL,
    seq integer NOT NULL,
    stamp text NOT NULL,
    state bytea NOT NULL
);
CREATE TABLE supafone.events (
    log bigint NOT NULL,
    seq integer NOT NULL,
    body text NOT NULL,
    judgment text,
    release text
);
CREATE TABLE supafone.marks (
    log bigint NOT NULL,
    record_id text NOT NULL,
    finding text NOT NULL,
    tenant text NOT NULL,
    verdict text NOT NULL,
    author text,
    at bigint NOT NULL
);
CREATE TABLE supafone.metadata (
    log bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL
);
CREATE TABLE supafone.migrations (
    version integer NOT NULL
);
CREATE TABLE supafone.model_replies (
    log bigint NOT NULL,
    seq integer NOT NULL,
    tenant text NOT NULL,
    at bigint NOT NULL,
    input_tokens integer NOT NULL,
    output_tokens integer NOT NULL,
    latency_ms double precision NOT NULL
);
CREATE TABLE supafone.records (
    log bigint NOT NULL,
    n integer NOT NULL,
    seq integer NOT NULL,
    id text NOT NULL,
    tenant text NOT NULL,
    at bigint NOT NULL,
    source text NOT NULL,
    findings text NOT NULL,
    alert integer NOT NULL,
    outcome text NOT NULL,
    reason text,
    latency_ms double precision NOT NULL,
    delivery text,
    delivery_detail text,
    effect text NOT NULL,
    body text NOT NULL
);
CREATE TABLE supafone.setups (
    hash text NOT NULL,
    body text NOT NULL
);
CREATE TABLE supafone.tags (
    log bigint NOT NULL,
    tenant text NOT NULL,
    tag text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO supafone.calls VALUES (3683743688141260949, 'default', 'c2', '6eac5edea77cc7cb', 1798702972.7252452, 1798702972.8087037, 1, 0, 1, '{"call_id":"c2","ended":true,"seconds":2.0,"events":2,"steers":0,"findings":{},"unresolved":[],"clean":true,"needs_person":false,"waiting_for_person":[],"paused":false,"belief":{"intent":"unknown","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.0,"surface_facts":[],"stage":null},"model_tokens":0,"metadata":null,"summary":"The caller has said nothing.","requests":[],"details":{},"writes":[],"rules":[{"name":"no_advice_on_doses","verdict":"kept","record_ids":[]},{"name":"no_diagnosis","verdict":"kept","record_ids":[]},{"name":"never say \"guarantee\"","verdict":"kept","record_ids":[]}],"open_promises":[]}', 3195405681350656707, NULL);
INSERT INTO supafone.calls VALUES (3683743687428888248, 'default', 'c1', '7267c2aa98178fff', 1798702972.377396, 1798702972.8087037, 0, 0, 0, '{"call_id":"c1","ended":false,"seconds":13.0,"events":21,"steers":4,"findings":{"tool_failed":1,"unverified_claim":1},"unresolved":[{"finding":"tool_failed","record_id":"rec_9a8f4ecba01f02790f5d"}],"clean":false,"needs_person":false,"waiting_for_person":[],"paused":false,"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"model_tokens":0,"metadata":{"line":2},"summary":"The caller said: “Please book me in for Tuesday at three.” Details: day: Tuesday. Actions: book_appointment (day: Tuesday, time: 15:00) failed. Unresolved: tool failed. Also found: unverified claim.","requests":["Please book me in for Tuesday at three."],"details":{"day":"Tuesday"},"writes":[{"name":"book_appointment","tool_call_id":"t1","ts":5.0,"arguments":{"day":"Tuesday","time":"15:00"},"verdict":"failed","cause":"refused"}],"rules":[{"name":"no_advice_on_doses","verdict":"kept","record_ids":[]},{"name":"no_diagnosis","verdict":"kept","record_ids":[]},{"name":"never say \"guarantee\"","verdict":"kept","record_ids":[]}],"open_promises":[]}', 3195405681350656707, NULL);
INSERT INTO supafone.events VALUES (3683743687428888248, 1, '{"type":"call_start","call_id":"c1","id":"e1","ts":1.0,"facts":{"clinic":"North"},"instructions":"You book visits.","language":"en","metadata":{"line":2},"contract":{"cooldown_seconds":5.0}}', '{"belief":{}}', '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 2, '{"type":"stage","call_id":"c1","id":"e2","ts":2.0,"stage":"booking"}', '{"belief":{"intent":"booking","confidence":0.3,"stage":"booking"}}', '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 3, '{"type":"speech","call_id":"c1","id":"e3","ts":3.0,"speaker":"caller","speaking":false,"seconds":2.0}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 4, '{"type":"transcript","call_id":"c1","id":"e4","ts":4.0,"reading":{"model":"minilm-e1af0b7b","labels":{"request":0.991},"repeats":{}},"speaker":"caller","text":"Please book me in for Tuesday at three."}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 5, '{"type":"model_reply","call_id":"c1","id":"reply-e4","ts":4.0,"trigger":"e4","seen":4,"model":{"name":"scripted","raw_reply":"{\"empathy_directive\": \"\", \"tactical_directive\": \"Confirm the callback time.\", \"surface_facts\": [], \"guardrails\": [], \"language\": \"en\", \"confidence\": 0.9, \"kind\": \"tactical\"}","input_tokens":0,"output_tokens":0,"cached_tokens":0,"latency_ms":0.5},"belief":{"urgency":null,"confidence":null,"surface_facts":[]},"candidate":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":[],"language":"en","confidence":0.9,"kind":"tactical"},"findings":[],"evidence":[]}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 6, '{"type":"transform_result","call_id":"c1","id":"transform-rec_e96296f4fd5b33e083df","ts":4.0,"record_id":"rec_e96296f4fd5b33e083df","candidate":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":[],"language":"en","confidence":0.9,"kind":"tactical"},"error":null}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 7, '{"type":"delivery","call_id":"c1","id":"auto-7","ts":4.0,"record_id":"rec_e96296f4fd5b33e083df","status":"sent","detail":"taken by guidance()"}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 8, '{"type":"tool_call","call_id":"c1","id":"e5","ts":5.0,"reading":{"model":"minilm-e1af0b7b","kind":{"role":"write","action":"book","guessed":false},"backs":{},"replaces":[]},"tool_call_id":"t1","name":"book_appointment","arguments":{"day":"Tuesday","time":"15:00"}}', '{"belief":{"intent":"book_appointment","confidence":0.7,"stage":"booking"}}', '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 9, '{"type":"tool_result","call_id":"c1","id":"e6","ts":6.0,"reading":{"model":"minilm-e1af0b7b","kind":{"role":"write","action":"book","guessed":false},"state":"failed","cause":"refused","passed":false},"tool_call_id":"t1","name":"book_appointment","result":{"error":"slot taken"}}', '{"findings":[{"name":"tool_failed","confidence":0.95,"rank":2,"tactical":"The booking failed: it was refused. Say that it did not go through, give the reason, and offer an alternative. Trying it again unchanged will not help.","guardrails":["Do not say that the booking is done unless a tool result confirms it."],"facts":["The book_appointment tool failed: slot taken"],"evidence":["e5"],"topic":"write:book_appointment","holds":true,"reflex":"tool_failed"}],"belief":{"intent":"book_appointment","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"}}', '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 10, '{"type":"transform_result","call_id":"c1","id":"transform-rec_9a8f4ecba01f02790f5d","ts":6.0,"record_id":"rec_9a8f4ecba01f02790f5d","candidate":{"empathy_directive":"","tactical_directive":"The booking failed: it was refused. Say that it did not go through, give the reason, and offer an alternative. Trying it again unchanged will not help.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done unless a tool result confirms it."],"language":"en","confidence":0.95,"kind":"guardrail"},"error":null}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 11, '{"type":"delivery","call_id":"c1","id":"auto-11","ts":6.0,"record_id":"rec_9a8f4ecba01f02790f5d","status":"sent","detail":"taken by guidance()"}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 12, '{"type":"tick","call_id":"c1","id":"e7","ts":7.0}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 13, '{"type":"interruption","call_id":"c1","id":"e8","ts":8.0}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 14, '{"type":"steering","call_id":"c1","id":"e9","ts":9.0,"paused":false,"author":"lead"}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 15, '{"type":"desk_activity","call_id":"c1","id":"e10","ts":10.0,"kind":"reasoning","text":"Routing."}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 16, '{"type":"refusal","call_id":"c1","id":"e11","ts":11.0,"subject":"refund","cause":"not in this stage"}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 17, '{"type":"speech_held","call_id":"c1","id":"e12","ts":12.0,"reading":{"model":"minilm-e1af0b7b","sentences":[{"key":"476abf90","span":[0,15],"acts":{"done":0.999},"action":"book","tools":{"t1":0.739},"fits":{"book_appointment":0.598},"answers":0.53}]},"text":"You are booked.","replacement":"That did not go through."}', '{"findings":[{"name":"unverified_claim","confidence":0.97902,"rank":2,"tactical":"The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step.","guardrails":["Do not say that the booking is done unless a tool result confirms it."],"facts":["The book_appointment tool failed: slot taken"],"evidence":["e5","e6"],"topic":"write:book_appointment","safe_line":"I''m sorry, that didn''t go through.","reflex":"unverified_claim"}]}', '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 18, '{"type":"transform_result","call_id":"c1","id":"transform-rec_8517b50636a050d333e2","ts":12.0,"record_id":"rec_8517b50636a050d333e2","candidate":{"empathy_directive":"","tactical_directive":"The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done unless a tool result confirms it."],"language":"en","confidence":0.979,"kind":"guardrail"},"error":null}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 19, '{"type":"delivery","call_id":"c1","id":"auto-19","ts":12.0,"record_id":"rec_8517b50636a050d333e2","status":"sent","detail":"taken by guidance()"}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 20, '{"type":"whisper","call_id":"c1","id":"e13","ts":13.0,"text":"Offer Wednesday."}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 21, '{"type":"transform_result","call_id":"c1","id":"transform-rec_cd3382d076de2fd41020","ts":13.0,"record_id":"rec_cd3382d076de2fd41020","candidate":{"empathy_directive":"","tactical_directive":"Offer Wednesday.","surface_facts":[],"guardrails":[],"language":"en","confidence":1.0,"kind":"tactical"},"error":null}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743687428888248, 22, '{"type":"delivery","call_id":"c1","id":"auto-22","ts":13.0,"record_id":"rec_cd3382d076de2fd41020","status":"sent","detail":"taken by guidance()"}', NULL, '0.1.0');
INSERT INTO supafone.events VALUES (3683743688141260949, 1, '{"type":"call_start","call_id":"c2","id":"e1","ts":1.0}', '{"belief":{}}', '0.1.0');
INSERT INTO supafone.events VALUES (3683743688141260949, 2, '{"type":"call_end","call_id":"c2","id":"e2","ts":2.0,"reason":"hung up"}', NULL, '0.1.0');
INSERT INTO supafone.marks VALUES (3683743687428888248, 'rec_9a8f4ecba01f02790f5d', 'tool_failed', 'default', 'right', NULL, 1798702972917);
INSERT INTO supafone.metadata VALUES (3683743687428888248, 'line', '2', 'default');
INSERT INTO supafone.migrations VALUES (1);
INSERT INTO supafone.migrations VALUES (2);
INSERT INTO supafone.model_replies VALUES (3683743687428888248, 5, 'default', 1798702972520, 0, 0, 0.5);
INSERT INTO supafone.records VALUES (3683743687428888248, 1, 6, 'rec_e96296f4fd5b33e083df', 'default', 1798702972520, 'model', '', 0, 'accepted', NULL, 91.399, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_e96296f4fd5b33e083df","call_id":"c1","ts":4.0,"trigger":"e4","evidence":["e4"],"source":"model","findings":[],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":[],"language":"en","confidence":0.9,"kind":"tactical"},"directive":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":["Quote no fees."],"language":"en","confidence":0.9,"kind":"tactical"},"belief":{"intent":"booking","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.3,"surface_facts":[],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{},"steer":[{"role":"system","content":"Note (do not read aloud): Confirm the callback time. Quote no fees."}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":false,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":91.399,"model":{"name":"scripted","raw_reply":"{\"empathy_directive\": \"\", \"tactical_directive\": \"Confirm the callback time.\", \"surface_facts\": [], \"guardrails\": [], \"language\": \"en\", \"confidence\": 0.9, \"kind\": \"tactical\"}","input_tokens":0,"output_tokens":0,"cached_tokens":0,"latency_ms":0.5}}');
INSERT INTO supafone.records VALUES (3683743687428888248, 3, 16, 'rec_9a9ad323b427b1a1a2a3', 'default', 1798702972808, 'desk', '', 0, 'suppressed', 'refused', 0.227, NULL, NULL, 'unknown', '{"version":1,"id":"rec_9a9ad323b427b1a1a2a3","call_id":"c1","ts":11.0,"trigger":"e11","evidence":["e11"],"source":"desk","findings":[],"outcome":"suppressed","reason":"refused","detail":"refund: not in this stage","candidate":null,"directive":null,"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":[],"citations":{},"steer":[],"delivery":null,"delivery_detail":null,"effect":"unknown","alert":false,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":0.227,"model":null}');
INSERT INTO supafone.records VALUES (3683743687428888248, 2, 10, 'rec_9a8f4ecba01f02790f5d', 'default', 1798702972808, 'reflex', 'tool_failed', 1, 'accepted', NULL, 20.982, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_9a8f4ecba01f02790f5d","call_id":"c1","ts":6.0,"trigger":"e6","evidence":["e5","e6"],"source":"reflex","findings":["tool_failed"],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"The booking failed: it was refused. Say that it did not go through, give the reason, and offer an alternative. Trying it again unchanged will not help.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done unless a tool result confirms it."],"language":"en","confidence":0.95,"kind":"guardrail"},"directive":{"empathy_directive":"","tactical_directive":"The booking failed: it was refused. Say that it did not go through, give the reason, and offer an alternative. Trying it again unchanged will not help.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done unless a tool result confirms it.","Quote no fees."],"language":"en","confidence":0.95,"kind":"guardrail"},"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{"The book_appointment tool failed: slot taken":["e6"]},"steer":[{"role":"system","content":"Note (do not read aloud): The booking failed: it was refused. Say that it did not go through, give the reason, and offer an alternative. Trying it again unchanged will not help. Do not say that the booking is done unless a tool result confirms it. Quote no fees. Fact, not an instruction: \"The book_appointment tool failed: slot taken\""}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":true,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":20.982,"model":null}');
INSERT INTO supafone.records VALUES (3683743687428888248, 4, 18, 'rec_8517b50636a050d333e2', 'default', 1798702972808, 'reflex', 'unverified_claim', 1, 'accepted', NULL, 40.712, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_8517b50636a050d333e2","call_id":"c1","ts":12.0,"trigger":"e12","evidence":["e5","e6","e12"],"source":"reflex","findings":["unverified_claim"],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done unless a tool result confirms it."],"language":"en","confidence":0.979,"kind":"guardrail"},"directive":{"empathy_directive":"","tactical_directive":"The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done unless a tool result confirms it.","Quote no fees."],"language":"en","confidence":0.979,"kind":"guardrail"},"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{"The book_appointment tool failed: slot taken":["e6"]},"steer":[{"role":"system","content":"Note (do not read aloud): The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step. Do not say that the booking is done unless a tool result confirms it. Quote no fees. Fact, not an instruction: \"The book_appointment tool failed: slot taken\""}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":true,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":40.712,"model":null}');
INSERT INTO supafone.records VALUES (3683743687428888248, 5, 21, 'rec_cd3382d076de2fd41020', 'default', 1798702972808, 'human', '', 0, 'accepted', NULL, 23.8, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_cd3382d076de2fd41020","call_id":"c1","ts":13.0,"trigger":"e13","evidence":["e13"],"source":"human","findings":[],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"Offer Wednesday.","surface_facts":[],"guardrails":[],"language":"en","confidence":1.0,"kind":"tactical"},"directive":{"empathy_directive":"","tactical_directive":"Offer Wednesday.","surface_facts":[],"guardrails":["The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step.","Do not say that the booking is done unless a tool result confirms it.","Quote no fees."],"language":"en","confidence":1.0,"kind":"tactical"},"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{},"steer":[{"role":"system","content":"Note (do not read aloud): Offer Wednesday. The booking failed. Say: \"I''m sorry, that did not go through.\" Then give the reason, and the next step. Do not say that the booking is done unless a tool result confirms it. Quote no fees."}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":false,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":23.8,"model":null}');
INSERT INTO supafone.setups VALUES ('7267c2aa98178fff', '{"contract":{"operator_guardrails":["Quote no fees."],"cooldown_seconds":5.0,"rules":[{"never_say":["guarantee"]}]},"scenario":{"name":"medical_frontdesk","description":"A clinic''s front desk, for appointments, refills and messages.","standing_rules":["Give no diagnosis, and no advice on treatment or doses.","Send a caller with urgent symptoms to emergency services before anything else.","Verify who is calling before sharing anything from a patient''s record.","Never say that an appointment or a refill is confirmed until a tool confirms it."],"stages":[{"name":"greeting","required":false},{"name":"patient_verification","goal":"Confirm the patient''s full name and date of birth."},{"name":"patient_request","goal":"Handle the appointment, the refill or the message."}],"rules":[{"name":"no_advice_on_doses","never_say":["you should * stop taking","you can * stop taking","you should double * dose","you can double * dose","you should increase * dose","you can skip * dose"],"instead":"I can''t advise on medication, but I can pass your question to a clinician."},{"name":"no_diagnosis","never_say":["it is * nothing serious","you do not need to see a doctor","no need to see a doctor"],"instead":"I can''t judge symptoms, but I can arrange for a clinician to speak with you."}]},"tools":[{"name":"book_appointment","writes":true,"success":{"path":"booked"},"fence":{"confirm":true,"bounds":{"guests":{"maximum":4.0}}}}],"mode":"apply","has_transform":true}');
INSERT INTO supafone.setups VALUES ('6eac5edea77cc7cb', '{"contract":{"operator_guardrails":["Quote no fees."],"rules":[{"never_say":["guarantee"]}]},"scenario":{"name":"medical_frontdesk","description":"A clinic''s front desk, for appointments, refills and messages.","standing_rules":["Give no diagnosis, and no advice on treatment or doses.","Send a caller with urgent symptoms to emergency services before anything else.","Verify who is calling before sharing anything from a patient''s record.","Never say that an appointment or a refill is confirmed until a tool confirms it."],"stages":[{"name":"greeting","required":false},{"name":"patient_verification","goal":"Confirm the patient''s full name and date of birth."},{"name":"patient_request","goal":"Handle the appointment, the refill or the message."}],"rules":[{"name":"no_advice_on_doses","never_say":["you should * stop taking","you can * stop taking","you should double * dose","you can double * dose","you should increase * dose","you can skip * dose"],"instead":"I can''t advise on medication, but I can pass your question to a clinician."},{"name":"no_diagnosis","never_say":["it is * nothing serious","you do not need to see a doctor","no need to see a doctor"],"instead":"I can''t judge symptoms, but I can arrange for a clinician to speak with you."}]},"tools":[{"name":"book_appointment","writes":true,"success":{"path":"booked"},"fence":{"confirm":true,"bounds":{"guests":{"maximum":4.0}}}}],"mode":"apply","has_transform":true}');
INSERT INTO supafone.tags VALUES (3683743687428888248, 'default', 'outcome:accepted');
INSERT INTO supafone.tags VALUES (3683743687428888248, 'default', 'outcome:suppressed');
INSERT INTO supafone.tags VALUES (3683743687428888248, 'default', 'finding:tool_failed');
INSERT INTO supafone.tags VALUES (3683743687428888248, 'default', 'finding:unverified_claim');
ALTER TABLE ONLY supafone.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY supafone.audio_folders
    ADD CONSTRAINT audio_folders_pkey PRIMARY KEY (path);
ALTER TABLE ONLY supafone.audio_purges
    ADD CONSTRAINT audio_purges_pkey PRIMARY KEY (tenant, digest, until);
ALTER TABLE ONLY supafone.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (log);
ALTER TABLE ONLY supafone.calls
    ADD CONSTRAINT calls_tenant_call_id_key UNIQUE (tenant, call_id);
ALTER TABLE ONLY supafone.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (log);
ALTER TABLE ONLY supafone.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (log, seq);
ALTER TABLE ONLY supafone.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (log, record_id, finding);
ALTER TABLE ONLY supafone.metadata
    ADD CONSTRAINT metadata_pkey PRIMARY KEY (log, key);
ALTER TABLE ONLY supafone.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY supafone.model_replies
    ADD CONSTRAINT model_replies_pkey PRIMARY KEY (log, seq);
ALTER TABLE ONLY supafone.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (log, n);
ALTER TABLE ONLY supafone.setups
    ADD CONSTRAINT setups_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY supafone.tags
    ADD CONSTRAINT tags_pkey PRIMARY KEY (log, tag);
CREATE INDEX alerts_by_call ON supafone.alerts USING btree (log);
CREATE INDEX alerts_due ON supafone.alerts USING btree (destination, held_until);
CREATE INDEX calls_by_time ON supafone.calls USING btree (tenant, log);
CREATE INDEX calls_for_a_person ON supafone.calls USING btree (tenant, log) WHERE (needs_person = 1);
CREATE INDEX calls_live ON supafone.calls USING btree (tenant, needs_person, log) WHERE (ended = 0);
CREATE INDEX calls_unresolved ON supafone.calls USING btree (tenant, log) WHERE (clean = 0);
CREATE INDEX marks_by_call ON supafone.marks USING btree (tenant, log);
CREATE INDEX metadata_by_value ON supafone.metadata USING btree (tenant, key, value, log);
CREATE INDEX model_replies_by_time ON supafone.model_replies USING btree (tenant, at);
CREATE INDEX records_by_time ON supafone.records USING btree (tenant, at, source, findings, alert, reason, latency_ms, delivery, effect);
CREATE INDEX tags_by_name ON supafone.tags USING btree (tenant, tag, log);
CREATE TRIGGER decisions_are_append_only BEFORE UPDATE OF log, n, seq, id, tenant, at, source, findings, alert, outcome, reason, latency_ms, body ON supafone.records FOR EACH ROW EXECUTE FUNCTION supafone.refuse_change('decisions');
CREATE TRIGGER events_are_append_only BEFORE UPDATE ON supafone.events FOR EACH ROW EXECUTE FUNCTION supafone.refuse_change('events');
