-- A desk's store as format 1 wrote it. Every later release must read it.
BEGIN TRANSACTION;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY, owner TEXT NOT NULL, desk TEXT NOT NULL, conversation TEXT NOT NULL,
    at REAL NOT NULL, role TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "messages" VALUES(1,'default','test desk','default',1.79817915592476058007e+09,'user','charge it');
INSERT INTO "messages" VALUES(2,'default','test desk','default',1.79817915592476177213e+09,'desk','Request 1: charge it');
CREATE TABLE notes (
    owner TEXT NOT NULL, desk TEXT NOT NULL, id INTEGER NOT NULL, at REAL NOT NULL,
    author TEXT NOT NULL, text TEXT NOT NULL, deprecated TEXT, PRIMARY KEY (owner, desk, id));
INSERT INTO "notes" VALUES('default','test desk',1,1.79817915597816824916e+09,'owner','Closed on Mondays','old');
INSERT INTO "notes" VALUES('default','test desk',2,1.79817915599810385701e+09,'owner','Open all week',NULL);
CREATE TABLE states (
    owner TEXT NOT NULL, desk TEXT NOT NULL, conversation TEXT NOT NULL, at REAL NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (owner, desk, conversation));
INSERT INTO "states" VALUES('default','test desk','default',1.79817915596400690076e+09,'{"specialists":{"billing":{"history":[["charge it","Request 1: charge it"]],"state":{"count":1,"last":"charge it"},"context_id":""}},"previous":["Request 1: charge it"],"writes":[{"name":"book","arguments":{"day":"charge it","seats":1},"state":"succeeded"}]}');
CREATE INDEX messages_of ON messages (owner, desk, conversation, id);
CREATE TRIGGER notes_stay BEFORE DELETE ON notes
    BEGIN SELECT RAISE(ABORT, 'a note is deprecated, never deleted'); END;
COMMIT;
PRAGMA application_id = 1397122155;
PRAGMA user_version = 1;
