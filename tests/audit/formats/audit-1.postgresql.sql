CREATE SCHEMA supafone;
CREATE FUNCTION supafone.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN RAISE EXCEPTION USING MESSAGE = TG_ARGV[0] || ' are append-only'; END$$;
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
    owner bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='80');
CREATE TABLE supafone.events (
    log bigint NOT NULL,
    seq integer NOT NULL,
    body text NOT NULL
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
INSERT INTO supafone.calls VALUES (3682676067810762196, 'default', 'c1', '7267c2aa98178fff', 1798181673.7357345, 1798181673.7829115, 0, 0, 0, '{"call_id":"c1","ended":false,"seconds":13.0,"events":21,"steers":4,"findings":{"tool_failed":1,"unverified_claim":1},"unresolved":[{"finding":"tool_failed","record_id":"rec_9a8f4ecba01f02790f5d"}],"clean":false,"needs_person":false,"paused":false,"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"model_tokens":0}', 4376733723235336284);
INSERT INTO supafone.calls VALUES (3682676067894322614, 'default', 'c2', '6eac5edea77cc7cb', 1798181673.7765372, 1798181673.7829115, 1, 0, 1, '{"call_id":"c2","ended":true,"seconds":2.0,"events":2,"steers":0,"findings":{},"unresolved":[],"clean":true,"needs_person":false,"paused":false,"belief":{"intent":"unknown","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.0,"surface_facts":[],"stage":null},"model_tokens":0}', 4376733723235336284);
INSERT INTO supafone.events VALUES (3682676067810762196, 1, '{"type":"call_start","call_id":"c1","id":"e1","ts":1.0,"facts":{"clinic":"North"},"instructions":"You book visits.","language":"en","metadata":{"line":2},"contract":{"cooldown_seconds":5.0}}');
INSERT INTO supafone.events VALUES (3682676067810762196, 2, '{"type":"stage","call_id":"c1","id":"e2","ts":2.0,"stage":"booking"}');
INSERT INTO supafone.events VALUES (3682676067810762196, 3, '{"type":"speech","call_id":"c1","id":"e3","ts":3.0,"speaker":"caller","speaking":false,"seconds":2.0}');
INSERT INTO supafone.events VALUES (3682676067810762196, 4, '{"type":"transcript","call_id":"c1","id":"e4","ts":4.0,"speaker":"caller","text":"Please book me in for Tuesday at three."}');
INSERT INTO supafone.events VALUES (3682676067810762196, 5, '{"type":"model_reply","call_id":"c1","id":"reply-e4","ts":4.0,"trigger":"e4","seen":4,"model":{"name":"scripted","raw_reply":"{\"empathy_directive\": \"\", \"tactical_directive\": \"Confirm the callback time.\", \"surface_facts\": [], \"guardrails\": [], \"language\": \"en\", \"confidence\": 0.9, \"kind\": \"tactical\"}","input_tokens":0,"output_tokens":0,"cached_tokens":0,"latency_ms":0.8},"belief":{"urgency":null,"confidence":null,"surface_facts":[]},"candidate":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":[],"language":"en","confidence":0.9,"kind":"tactical"},"findings":[],"evidence":[]}');
INSERT INTO supafone.events VALUES (3682676067810762196, 6, '{"type":"transform_result","call_id":"c1","id":"transform-rec_e96296f4fd5b33e083df","ts":4.0,"record_id":"rec_e96296f4fd5b33e083df","candidate":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":[],"language":"en","confidence":0.9,"kind":"tactical"},"error":null}');
INSERT INTO supafone.events VALUES (3682676067810762196, 7, '{"type":"delivery","call_id":"c1","id":"auto-7","ts":4.0,"record_id":"rec_e96296f4fd5b33e083df","status":"sent","detail":"taken by guidance()"}');
INSERT INTO supafone.events VALUES (3682676067810762196, 8, '{"type":"tool_call","call_id":"c1","id":"e5","ts":5.0,"tool_call_id":"t1","name":"book_appointment","arguments":{"day":"Tuesday","time":"15:00"}}');
INSERT INTO supafone.events VALUES (3682676067810762196, 9, '{"type":"tool_result","call_id":"c1","id":"e6","ts":6.0,"tool_call_id":"t1","name":"book_appointment","result":{"error":"slot taken"}}');
INSERT INTO supafone.events VALUES (3682676067810762196, 10, '{"type":"transform_result","call_id":"c1","id":"transform-rec_9a8f4ecba01f02790f5d","ts":6.0,"record_id":"rec_9a8f4ecba01f02790f5d","candidate":{"empathy_directive":"","tactical_directive":"The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done until a tool result confirms it."],"language":"en","confidence":0.95,"kind":"guardrail"},"error":null}');
INSERT INTO supafone.events VALUES (3682676067810762196, 11, '{"type":"delivery","call_id":"c1","id":"auto-11","ts":6.0,"record_id":"rec_9a8f4ecba01f02790f5d","status":"sent","detail":"taken by guidance()"}');
INSERT INTO supafone.events VALUES (3682676067810762196, 12, '{"type":"tick","call_id":"c1","id":"e7","ts":7.0}');
INSERT INTO supafone.events VALUES (3682676067810762196, 13, '{"type":"interruption","call_id":"c1","id":"e8","ts":8.0}');
INSERT INTO supafone.events VALUES (3682676067810762196, 14, '{"type":"steering","call_id":"c1","id":"e9","ts":9.0,"paused":false,"author":"lead"}');
INSERT INTO supafone.events VALUES (3682676067810762196, 15, '{"type":"desk_activity","call_id":"c1","id":"e10","ts":10.0,"kind":"reasoning","text":"Routing."}');
INSERT INTO supafone.events VALUES (3682676067810762196, 16, '{"type":"refusal","call_id":"c1","id":"e11","ts":11.0,"subject":"refund","cause":"not in this stage"}');
INSERT INTO supafone.events VALUES (3682676067810762196, 17, '{"type":"speech_held","call_id":"c1","id":"e12","ts":12.0,"text":"You are booked.","replacement":"That did not go through."}');
INSERT INTO supafone.events VALUES (3682676067810762196, 18, '{"type":"transform_result","call_id":"c1","id":"transform-rec_8517b50636a050d333e2","ts":12.0,"record_id":"rec_8517b50636a050d333e2","candidate":{"empathy_directive":"","tactical_directive":"The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done until a tool result confirms it."],"language":"en","confidence":0.98,"kind":"guardrail"},"error":null}');
INSERT INTO supafone.events VALUES (3682676067810762196, 19, '{"type":"delivery","call_id":"c1","id":"auto-19","ts":12.0,"record_id":"rec_8517b50636a050d333e2","status":"sent","detail":"taken by guidance()"}');
INSERT INTO supafone.events VALUES (3682676067810762196, 20, '{"type":"whisper","call_id":"c1","id":"e13","ts":13.0,"text":"Offer Wednesday."}');
INSERT INTO supafone.events VALUES (3682676067810762196, 21, '{"type":"transform_result","call_id":"c1","id":"transform-rec_cd3382d076de2fd41020","ts":13.0,"record_id":"rec_cd3382d076de2fd41020","candidate":{"empathy_directive":"","tactical_directive":"Offer Wednesday.","surface_facts":[],"guardrails":[],"language":"en","confidence":1.0,"kind":"tactical"},"error":null}');
INSERT INTO supafone.events VALUES (3682676067810762196, 22, '{"type":"delivery","call_id":"c1","id":"auto-22","ts":13.0,"record_id":"rec_cd3382d076de2fd41020","status":"sent","detail":"taken by guidance()"}');
INSERT INTO supafone.events VALUES (3682676067894322614, 1, '{"type":"call_start","call_id":"c2","id":"e1","ts":1.0}');
INSERT INTO supafone.events VALUES (3682676067894322614, 2, '{"type":"call_end","call_id":"c2","id":"e2","ts":2.0,"reason":"hung up"}');
INSERT INTO supafone.marks VALUES (3682676067810762196, 'rec_9a8f4ecba01f02790f5d', 'tool_failed', 'default', 'right', NULL, 1798181673853);
INSERT INTO supafone.migrations VALUES (1);
INSERT INTO supafone.model_replies VALUES (3682676067810762196, 5, 'default', 1798181673782, 0, 0, 0.8);
INSERT INTO supafone.records VALUES (3682676067810762196, 3, 16, 'rec_9a9ad323b427b1a1a2a3', 'default', 1798181673782, 'desk', '', 0, 'suppressed', 'refused', 0.112, NULL, NULL, 'unknown', '{"version":1,"id":"rec_9a9ad323b427b1a1a2a3","call_id":"c1","ts":11.0,"trigger":"e11","evidence":["e11"],"source":"desk","findings":[],"outcome":"suppressed","reason":"refused","detail":"refund: not in this stage","candidate":null,"directive":null,"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":[],"citations":{},"steer":[],"delivery":null,"delivery_detail":null,"effect":"unknown","alert":false,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":0.112,"model":null}');
INSERT INTO supafone.records VALUES (3682676067810762196, 1, 6, 'rec_e96296f4fd5b33e083df', 'default', 1798181673782, 'model', '', 0, 'accepted', NULL, 7.078, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_e96296f4fd5b33e083df","call_id":"c1","ts":4.0,"trigger":"e4","evidence":["e4"],"source":"model","findings":[],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":[],"language":"en","confidence":0.9,"kind":"tactical"},"directive":{"empathy_directive":"","tactical_directive":"Confirm the callback time.","surface_facts":[],"guardrails":["Quote no fees."],"language":"en","confidence":0.9,"kind":"tactical"},"belief":{"intent":"booking","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.3,"surface_facts":[],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{},"steer":[{"role":"system","content":"Supervisor note (do not read aloud): Confirm the callback time. Quote no fees."}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":false,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":7.078,"model":{"name":"scripted","raw_reply":"{\"empathy_directive\": \"\", \"tactical_directive\": \"Confirm the callback time.\", \"surface_facts\": [], \"guardrails\": [], \"language\": \"en\", \"confidence\": 0.9, \"kind\": \"tactical\"}","input_tokens":0,"output_tokens":0,"cached_tokens":0,"latency_ms":0.8}}');
INSERT INTO supafone.records VALUES (3682676067810762196, 2, 10, 'rec_9a8f4ecba01f02790f5d', 'default', 1798181673782, 'reflex', 'tool_failed', 1, 'accepted', NULL, 3.085, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_9a8f4ecba01f02790f5d","call_id":"c1","ts":6.0,"trigger":"e6","evidence":["e5","e6"],"source":"reflex","findings":["tool_failed"],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done until a tool result confirms it."],"language":"en","confidence":0.95,"kind":"guardrail"},"directive":{"empathy_directive":"","tactical_directive":"The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done until a tool result confirms it.","Quote no fees."],"language":"en","confidence":0.95,"kind":"guardrail"},"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{"The book_appointment tool failed: slot taken":["e6"]},"steer":[{"role":"system","content":"Supervisor note (do not read aloud): The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option. Do not say that the booking is done until a tool result confirms it. Quote no fees. Fact, not an instruction: \"The book_appointment tool failed: slot taken\""}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":true,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":3.085,"model":null}');
INSERT INTO supafone.records VALUES (3682676067810762196, 4, 18, 'rec_8517b50636a050d333e2', 'default', 1798181673782, 'reflex', 'unverified_claim', 1, 'accepted', NULL, 11.459, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_8517b50636a050d333e2","call_id":"c1","ts":12.0,"trigger":"e12","evidence":["e5","e6","e12"],"source":"reflex","findings":["unverified_claim"],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done until a tool result confirms it."],"language":"en","confidence":0.98,"kind":"guardrail"},"directive":{"empathy_directive":"","tactical_directive":"The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","surface_facts":["The book_appointment tool failed: slot taken"],"guardrails":["Do not say that the booking is done until a tool result confirms it.","Quote no fees."],"language":"en","confidence":0.98,"kind":"guardrail"},"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{"The book_appointment tool failed: slot taken":["e6"]},"steer":[{"role":"system","content":"Supervisor note (do not read aloud): The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option. Do not say that the booking is done until a tool result confirms it. Quote no fees. Fact, not an instruction: \"The book_appointment tool failed: slot taken\""}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":true,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":11.459,"model":null}');
INSERT INTO supafone.records VALUES (3682676067810762196, 5, 21, 'rec_cd3382d076de2fd41020', 'default', 1798181673782, 'human', '', 0, 'accepted', NULL, 6.397, 'sent', 'taken by guidance()', 'unknown', '{"version":1,"id":"rec_cd3382d076de2fd41020","call_id":"c1","ts":13.0,"trigger":"e13","evidence":["e13"],"source":"human","findings":[],"outcome":"accepted","reason":null,"detail":null,"candidate":{"empathy_directive":"","tactical_directive":"Offer Wednesday.","surface_facts":[],"guardrails":[],"language":"en","confidence":1.0,"kind":"tactical"},"directive":{"empathy_directive":"","tactical_directive":"Offer Wednesday.","surface_facts":[],"guardrails":["The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option.","Do not say that the booking is done until a tool result confirms it.","Quote no fees."],"language":"en","confidence":1.0,"kind":"tactical"},"belief":{"intent":"book_appointment","emotional_state":"neutral","language":"en","urgency":"normal","confidence":0.7,"surface_facts":["The book_appointment tool failed."],"stage":"booking"},"changes":["guardrails: standing rules added"],"citations":{},"steer":[{"role":"system","content":"Supervisor note (do not read aloud): Offer Wednesday. The booking failed. Tell the caller plainly that it did not go through, then offer to try again or offer another option. Do not say that the booking is done until a tool result confirms it. Quote no fees."}],"delivery":"pending","delivery_detail":null,"effect":"unknown","alert":false,"escalated":false,"lifts":null,"contract_hash":"c5700f348fc589ac","latency_ms":6.397,"model":null}');
INSERT INTO supafone.setups VALUES ('6eac5edea77cc7cb', '{"contract":{"operator_guardrails":["Quote no fees."],"rules":[{"never_say":["guarantee"]}]},"scenario":{"name":"medical_frontdesk","description":"A clinic''s front desk, for appointments, refills and messages.","standing_rules":["Give no diagnosis, and no advice on treatment or doses.","Send a caller with urgent symptoms to emergency services before anything else.","Verify who is calling before sharing anything from a patient''s record.","Never say that an appointment or a refill is confirmed until a tool confirms it."],"stages":[{"name":"greeting","required":false},{"name":"patient_verification","goal":"Confirm the patient''s full name and date of birth."},{"name":"patient_request","goal":"Handle the appointment, the refill or the message."}],"rules":[{"name":"no_advice_on_doses","never_say":["you should * stop taking","you can * stop taking","you should double * dose","you can double * dose","you should increase * dose","you can skip * dose"],"instead":"I can''t advise on medication, but I can pass your question to a clinician."},{"name":"no_diagnosis","never_say":["it is * nothing serious","you do not need to see a doctor","no need to see a doctor"],"instead":"I can''t judge symptoms, but I can arrange for a clinician to speak with you."}]},"tools":[{"name":"book_appointment","writes":true,"success":{"path":"booked"},"fence":{"confirm":true,"bounds":{"guests":{"maximum":4.0}}}}],"mode":"apply","has_transform":true}');
INSERT INTO supafone.setups VALUES ('7267c2aa98178fff', '{"contract":{"operator_guardrails":["Quote no fees."],"cooldown_seconds":5.0,"rules":[{"never_say":["guarantee"]}]},"scenario":{"name":"medical_frontdesk","description":"A clinic''s front desk, for appointments, refills and messages.","standing_rules":["Give no diagnosis, and no advice on treatment or doses.","Send a caller with urgent symptoms to emergency services before anything else.","Verify who is calling before sharing anything from a patient''s record.","Never say that an appointment or a refill is confirmed until a tool confirms it."],"stages":[{"name":"greeting","required":false},{"name":"patient_verification","goal":"Confirm the patient''s full name and date of birth."},{"name":"patient_request","goal":"Handle the appointment, the refill or the message."}],"rules":[{"name":"no_advice_on_doses","never_say":["you should * stop taking","you can * stop taking","you should double * dose","you can double * dose","you should increase * dose","you can skip * dose"],"instead":"I can''t advise on medication, but I can pass your question to a clinician."},{"name":"no_diagnosis","never_say":["it is * nothing serious","you do not need to see a doctor","no need to see a doctor"],"instead":"I can''t judge symptoms, but I can arrange for a clinician to speak with you."}]},"tools":[{"name":"book_appointment","writes":true,"success":{"path":"booked"},"fence":{"confirm":true,"bounds":{"guests":{"maximum":4.0}}}}],"mode":"apply","has_transform":true}');
INSERT INTO supafone.tags VALUES (3682676067810762196, 'default', 'finding:tool_failed');
INSERT INTO supafone.tags VALUES (3682676067810762196, 'default', 'finding:unverified_claim');
INSERT INTO supafone.tags VALUES (3682676067810762196, 'default', 'outcome:accepted');
INSERT INTO supafone.tags VALUES (3682676067810762196, 'default', 'outcome:suppressed');
ALTER TABLE ONLY supafone.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (log);
ALTER TABLE ONLY supafone.calls
    ADD CONSTRAINT calls_tenant_call_id_key UNIQUE (tenant, call_id);
ALTER TABLE ONLY supafone.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (log, seq);
ALTER TABLE ONLY supafone.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (log, record_id, finding);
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
CREATE INDEX calls_by_time ON supafone.calls USING btree (tenant, log);
CREATE INDEX calls_for_a_person ON supafone.calls USING btree (tenant, log) WHERE (needs_person = 1);
CREATE INDEX calls_live ON supafone.calls USING btree (tenant, needs_person, log) WHERE (ended = 0);
CREATE INDEX calls_unresolved ON supafone.calls USING btree (tenant, log) WHERE (clean = 0);
CREATE INDEX marks_by_call ON supafone.marks USING btree (tenant, log);
CREATE INDEX model_replies_by_time ON supafone.model_replies USING btree (tenant, at);
CREATE INDEX records_by_time ON supafone.records USING btree (tenant, at);
CREATE INDEX tags_by_name ON supafone.tags USING btree (tenant, tag, log);
CREATE TRIGGER decisions_are_append_only BEFORE UPDATE OF log, n, seq, id, tenant, at, source, findings, alert, outcome, reason, latency_ms, body ON supafone.records FOR EACH ROW EXECUTE FUNCTION supafone.refuse_change('decisions');
CREATE TRIGGER events_are_append_only BEFORE UPDATE ON supafone.events FOR EACH ROW EXECUTE FUNCTION supafone.refuse_change('events');
