/*
 * The delivery protocol of internal/engine/deliver, for one mailbox.
 * docs/internals/exactly-once.md explains it, and ./check runs the searches.
 *
 * Each d_step is one Zimbra transaction, one checkpoint commit or one change in
 * memory. A crash can come between any two, so processes keep their place in
 * global variables, which it wipes.
 *
 * Size:      ITEMS, FAULTS, FRESH_FENCES (none is used twice, which saves states)
 * Extras:    USER (copies an item), EDITS (at the source), LOSS (of the checkpoint),
 *            UNSTAMP (the user's edit between two runs erases a stamp)
 * Weakened:  the names in ./check, each of which removes one safeguard
 */

#ifndef ITEMS
#define ITEMS 2
#endif
#ifndef FAULTS
#define FAULTS 1
#endif
#define LANES    2
#define ATTEMPTS (ITEMS * (FAULTS + 1)) /* a fault has each item sent at most once more */
#define IDS      (ATTEMPTS + 1)         /* and the user makes one copy */

/* Items count from 0; attempts, fences and ids from 1. Sets are bit masks. */
#define has(set, n)  ((set >> (n)) & 1)
#define add(set, n)  set = set | (1 << (n))
#define drop(set, n) set = set & ~(1 << (n))
#define max(x, y)    ((x) > (y) -> (x) : (y))
#define each_item    for (i : 0 .. ITEMS - 1)
#define each_attempt for (b : 1 .. ATTEMPTS)
#define each_id      for (c : 1 .. IDS)
#define when(holds)  if :: else -> skip :: (holds) ->
#define done         fi

hidden byte i, b, c, count, from, lowest, copy, key, by, intended; /* scratch within one step */

/* The safety properties. A counterexample names the one that it breaks. */
hidden byte step_in_table, recorded_is_stored, never_lost, stored_once, no_late_write, users_copy_kept;
#define require(property, holds) property = (holds); assert(property)

byte faults = FAULTS; /* still to come */
#define fault faults > 0 -> faults--

byte version[ITEMS]; /* at the source */

/* ---- What Zimbra holds ---- */

typedef Stamp { byte item; byte attempt; byte version }
Stamp stamp[IDS + 1];
short present;   /* the ids that are not deleted */
byte  lastID;
byte  usersCopy; /* its id, which the engine never reads */
byte  unstamped; /* the id that no listing shows a stamp on */
short fences;    /* those that are not deleted */

mtype = { Begun, Ended }
typedef Marker { byte attempt; mtype says; byte stored /* the items that it proves so */ }
Marker marker[ATTEMPTS + 1]; /* by fence */

mtype = { Arriving, Checking, Writing, Ending }
typedef Request { /* a batch within Zimbra, which outlives its sender */
	mtype at;      /* 0 unless it is running */
	byte  fence;
	byte  members; /* the items still to be run */
	byte  version[ITEMS];
	byte  id[ITEMS] /* the answer; 0 stands for service.FAILURE */
}
Request request[ATTEMPTS + 1];
byte    writesBegun; /* the requests that are between a check and its write */

/* ---- What the checkpoint holds ---- */

typedef Attempt {
	byte fence; /* 0 unless the attempt is recorded */
	byte floor;
	bool abandoned;
	byte intents;
	byte supersedes[ITEMS]
}
Attempt attempt[ATTEMPTS + 1];

typedef Record {
	byte  attempt; /* 0 unless the item is recorded */
	byte  id;
	byte  version;
	short spent;
	byte  obsolete; /* the old version's copy, */
	byte  extra     /* and a late batch's: recorded first, then removed */
}
Record record[ITEMS];

byte savedFloor;
bool strays; /* the attempt that stands for those of a lost checkpoint */
byte straysFloor;

#define is_current(n) (record[n].attempt != 0 && record[n].version == version[n])

/* ---- What the engine holds in memory ---- */

mtype = { Unsent, Sending, InDoubt, Stored, Failed }
mtype = { Intend, Ack, NotRun, Lose, Find, Absent, GiveUp, Refuse, Sweep, Revise }
mtype = { Opening, CatchingUp, Working, Sweeping, Closed, Stopped }
mtype = { Intended, Sent, Recorded, Doubting, Listed }

mtype stage = Opening;
mtype underWay[ITEMS];    /* Sending, InDoubt or 0 */
short doubtsAbout[ITEMS]; /* a set of attempts */
byte  offered, queue, failed;
byte  highest;            /* id seen */
byte  lanesBusy, attemptsOpen;
byte  lastAttempt;        /* survives a crash, since real attempts have random names */
mtype phase[ATTEMPTS + 1];
short idle;               /* the fences that the next batch may use */
short ended;              /* the attempts known to add nothing more */
short storedAll;          /* those of them whose marker says so */
bool  quiet;              /* the closing began with no write under way; only the properties read it */

#define MAILBOX 0
typedef Listing {
	bool  open;
	byte  owner; /* an attempt in doubt, or MAILBOX */
	short ids;   /* still to be met */
	byte  top
}
Listing listing;

/*
 * Filling a batch, sending it and working through a listing read nothing that
 * Zimbra or another lane changes, so their order against those is of no
 * account. To keep the search small, only a crash or the user comes between.
 */
byte turn; /* the attempt whose lane is between two such steps */
#define is_free (turn == 0 && !listing.open && queue == 0)

/* ---- The states of an item: itemstate.Steps ---- */

#define say(text) printf(#text)
#define STEP(before, on, after) \
	:: from == before && event == on -> \
		underWay[n] = (after == Sending || after == InDoubt -> after : 0); \
		say(step before on after\n)

/* An item at rest is Stored as to the version that is recorded, and Unsent as to a newer one. */
inline step(n, event) {
	if
	:: underWay[n] != 0 -> from = underWay[n]
	:: else -> from = (is_current(n) || record[n].attempt != 0 && (event == Sweep || event == Revise) -> Stored : Unsent)
	fi;
	if
	STEP(Unsent,  Intend, Sending)
	STEP(Unsent,  Find,   Stored)
	STEP(Unsent,  Refuse, Failed)
	STEP(Sending, Ack,    Stored)
	STEP(Sending, NotRun, Unsent)
	STEP(Sending, Lose,   InDoubt)
	STEP(InDoubt, Find,   Stored)
	STEP(InDoubt, Absent, Unsent)
	STEP(InDoubt, GiveUp, Unsent)
	STEP(Stored,  Sweep,  Stored)
	STEP(Stored,  Revise, Unsent)
	:: else -> require(step_in_table, false)
	fi
}

inline step_all(event) {
	each_item { when(has(attempt[a].intents, i) && underWay[i] != 0) step(i, event) done }
}

/* ---- Zimbra ---- */

inline store(n, sender, content) {
	lastID++; add(present, lastID);
	stamp[lastID].item = n; stamp[lastID].attempt = sender; stamp[lastID].version = content
}

inline take_member() {
	i = 0;
	do :: has(request[a].members, i) -> break :: else -> i++ od;
	drop(request[a].members, i)
}

#ifdef SAME_MARKER
#define name_of(a) 1
#else
#define name_of(a) a
#endif

inline set_marker(what) {
	marker[request[a].fence].attempt = name_of(a); marker[request[a].fence].says = what; marker[request[a].fence].stored = 0
}

inline stop_batch(which) {
	each_item { request[which].version[i] = 0 };
	when(phase[which] != Sent) request[which].members = 0 done;
	request[which].at = 0; request[which].fence = 0
}

#ifdef SINGLE_CHECK
#define will_check(b) (request[b].at == Arriving)
#else
#define will_check(b) (request[b].at == Arriving || request[b].at == Checking)
#endif

inline check() { writesBegun++; request[a].at = Writing }

inline arrive() { set_marker(Begun); check() }

/* A check that fails changes nothing, so it is taken as soon as its failure is certain. */
inline fail_checks() {
	each_attempt { when(will_check(b) && !has(fences, request[b].fence)) stop_batch(b) done }
}

inline end_batch() { set_marker(Ended); stop_batch(a) }

/*
 * While its lane waits for the answer, nothing reads a batch's marker or closes
 * its fence. The steps around a write are then taken together with it.
 */
#define is_awaited_batch (phase[a] == Sent && request[a].at != 0)
#define is_watched(step) (phase[a] != Sent && request[a].at == step)

inline run_member(stores) {
	when(request[a].at == Arriving) arrive() done;
	when(request[a].at == Checking) check() done;
	take_member(); writesBegun--;
	when(stores) require(no_late_write, !quiet); store(i, a, request[a].version[i]) done
}

/* A late end marker can harm only the next batch on its fence. */
#ifdef FRESH_FENCES
#define ends_at_once true
#else
#define ends_at_once (phase[a] == Sent)
#endif

inline go_on() {
#ifdef UNSTAMP
	add(marker[request[a].fence].stored, i);
#endif
	request[a].at = (request[a].members != 0 -> Checking : Ending); fail_checks();
	when(request[a].at == Ending && ends_at_once) end_batch() done
}

#ifdef CONTINUE_AFTER_FAULT
#define fail_member() go_on()
#else
#define fail_member() stop_batch(a)
#endif

/* Nothing bounds the time before a member runs, so any commit can be late. */
proctype Zimbra(byte a) provided (is_free) {
end:
	do
	:: d_step { is_watched(Arriving) -> arrive() }
	:: d_step { is_watched(Checking) -> check() }
	:: d_step { is_watched(Writing) -> run_member(true); go_on() }
	:: d_step { is_watched(Ending) -> end_batch() }
	:: d_step { is_awaited_batch -> run_member(true); request[a].id[i] = lastID; go_on() }
	:: d_step { is_awaited_batch && fault; run_member(true); fail_member() } /* a failure that did store */
	:: d_step { (is_awaited_batch || is_watched(Writing)) && fault; run_member(false); fail_member() } /* and one that did not */
	od
}

/* The hardest copy to tell from ours: the same stamp, folder and flags. */
proctype User(byte original) provided (turn == 0 && queue == 0) {
end:
	d_step { has(present, original) && usersCopy == 0 && stage != Stopped ->
		store(stamp[original].item, stamp[original].attempt, stamp[original].version);
		usersCopy = lastID }
}

/* ---- Fences: fence.go, markers.go ---- */

/* A new fence gets the number of its first attempt. */
inline take_fence() {
	attempt[a].fence = a;
	each_attempt { when(has(idle, b)) attempt[a].fence = b done };
	when(attempt[a].fence == a) add(fences, a) done;
	drop(idle, attempt[a].fence)
}

inline close_fence(which) {
#ifndef NO_FENCE
	drop(fences, which);
#endif
	fail_checks()
}

inline remove_fence(which) {
	close_fence(which);
	marker[which].attempt = 0; marker[which].says = 0; marker[which].stored = 0
}

#ifdef FRESH_FENCES
#define free_fence(which) remove_fence(which)
#else
#define free_fence(which) add(idle, which)
#endif

inline remove_unknown_fences() {
	for (c : 1 .. ATTEMPTS) {
		count = 0;
		each_attempt { count = count + (attempt[b].fence == c) };
		when(count == 0) remove_fence(c) done
	}
}

/* ---- Records: record.go, sweep.go ---- */

inline write_record(n, sender, stored) {
	require(recorded_is_stored, has(present, stored) && stamp[stored].item == n);
	when(record[n].attempt != 0) add(record[n].spent, record[n].attempt) done;
	record[n].obsolete = record[n].id;
	record[n].attempt = sender; record[n].id = stored; record[n].version = stamp[stored].version;
	highest = max(highest, stored)
}

inline remove(doomed) {
	require(users_copy_kept, doomed != usersCopy);
	require(recorded_is_stored, doomed != record[stamp[doomed].item].id);
	drop(present, doomed)
}

#define is_unswept(n) (record[n].obsolete != 0 || record[n].extra != 0)

inline sweep(n) {
	when(has(present, record[n].obsolete)) remove(record[n].obsolete) done;
	when(has(present, record[n].extra))
		remove(record[n].extra);
		when(underWay[n] == 0) step(n, Sweep) done /* the doubt about an update goes on */
	done;
	record[n].obsolete = 0; record[n].extra = 0
}

inline forget(which) {
	each_item { attempt[which].supersedes[i] = 0 };
	attempt[which].fence = 0; attempt[which].floor = 0; attempt[which].abandoned = false; attempt[which].intents = 0
}

inline close_attempt() {
	when(!attempt[a].abandoned) forget(a) done;
	each_item { drop(doubtsAbout[i], a) };
	drop(ended, a); drop(storedAll, a); attemptsOpen--; phase[a] = 0
}

inline doubt(which) {
	each_item { request[which].id[i] = 0; when(has(attempt[which].intents, i)) add(doubtsAbout[i], which) done };
	when(request[which].at == 0) request[which].members = 0 done;
	phase[which] = Doubting
}

/* ---- The reader: intake.go ---- */

#define is_settled(n) (is_current(n) || has(failed, n))

/* An item is offered once a round, and waits while any doubt concerns it. */
#define is_wanted(n) (!is_settled(n) && !has(offered, n) && doubtsAbout[n] == 0)
#define is_next(n)   (stage == Working && is_wanted(n) && (n == 0 || !is_wanted(0)))

proctype Reader(byte item) provided (turn == 0 && !listing.open) {
end:
	do
	:: d_step { is_next(item) && lanesBusy < LANES -> add(offered, item); add(queue, item) }
	:: d_step { is_next(item) && fault; step(item, Refuse); add(failed, item) }
	od
}

/* ---- Sending: send.go ---- */

inline intend() {
	take_fence();
	attempt[a].floor = highest; attempt[a].intents = queue;
	each_item {
		when(has(queue, i))
			attempt[a].supersedes[i] = record[i].attempt;
			when(record[i].attempt != 0) step(i, Revise) done;
			step(i, Intend)
		done
	};
	queue = 0; lastAttempt++; lanesBusy++; attemptsOpen++; phase[a] = Intended; turn = a
}

inline send() {
	each_item { request[a].version[i] = version[i] };
	request[a].members = attempt[a].intents; request[a].fence = attempt[a].fence;
	request[a].at = Arriving; phase[a] = Sent; turn = 0
}

inline lose() {
	step_all(Lose); doubt(a);
#ifdef FLOOR_AFTER_SENDING
	attempt[a].floor = highest;
#endif
	lanesBusy--; turn = 0
}

#ifdef TRUST_FAILED_MEMBER
#define is_acknowledged(n) has(attempt[a].intents, n)
#else
#define is_acknowledged(n) (request[a].id[n] != 0)
#endif

/* The member that failed is left, and may have been stored. */
inline settle() {
	each_item {
		when(has(request[a].members, i)) step(i, NotRun); drop(attempt[a].intents, i) done;
		when(is_acknowledged(i)) step(i, Ack); write_record(i, a, request[a].id[i]); drop(attempt[a].intents, i) done
	};
	request[a].members = 0; savedFloor = attempt[a].floor;
	add(ended, a); phase[a] = Recorded; turn = a
}

proctype Lane(byte a) {
end:
	do
	:: d_step { a == lastAttempt + 1 && queue != 0 -> intend() }
	:: d_step { phase[a] == Intended -> send() }
	:: d_step { phase[a] == Intended && fault; /* Zimbra turns the request down */
		step_all(NotRun); free_fence(attempt[a].fence); close_attempt(); lanesBusy--; turn = 0 }
	:: d_step { phase[a] == Intended && fault; lose() }        /* the request is lost */
	:: d_step { phase[a] == Sent && is_free && fault; lose() } /* the answer is lost */
	:: d_step { phase[a] == Sent && is_free && request[a].at == 0 -> settle() }
	:: d_step { phase[a] == Recorded ->
		each_item { sweep(i) };
		lose();
		when(attempt[a].intents == 0) free_fence(attempt[a].fence); close_attempt() done }
	od
}

/* ---- Doubt: doubt.go, unstamped.go ---- */

#define has_marker(a) (marker[attempt[a].fence].attempt == name_of(a))
#define shows_end(a)  (has_marker(a) && marker[attempt[a].fence].says == Ended)
#define is_covered(b) (attempt[b].fence != 0 && (listing.owner == MAILBOX || listing.owner == b))

inline list(who) {
	listing.owner = who; lowest = highest;
	each_attempt { when(is_covered(b) && attempt[b].floor < lowest) lowest = attempt[b].floor done };
	when(who == MAILBOX && strays && straysFloor < lowest) lowest = straysFloor done;
	each_id { when(has(present, c) && c != unstamped && c > lowest && (who == MAILBOX || who == stamp[c].attempt)) add(listing.ids, c) done };
#ifdef NO_LOOK
	when(who != MAILBOX) listing.ids = 0 done;
#endif
	listing.top = lastID; listing.open = true
}

#ifdef NO_PROGRESS_MARKER
#define is_proven(n) has(storedAll, a)
#else
#define is_proven(n) (has(storedAll, a) || has_marker(a) && has(marker[attempt[a].fence].stored, n))
#endif

/* The engine finds the copy by its place among the batch's other items. */
inline find_unstamped() {
	each_item {
		when(is_proven(i) && has(attempt[a].intents, i) && underWay[i] != 0)
			step(i, Find); write_record(i, a, unstamped); drop(attempt[a].intents, i); sweep(i)
		done
	}
}

inline resolve() {
#ifndef TRUST_STAMPS_ALONE
	find_unstamped();
#endif
	if
	:: attempt[a].intents == 0 || has(ended, a) -> step_all(Absent)
	:: else ->
		step_all(GiveUp);
#ifndef FORGET_ABANDONED
		attempt[a].abandoned = true
#endif
	fi;
	remove_fence(attempt[a].fence); close_attempt(); turn = 0
}

inline read_marker() {
	when(shows_end(a)) add(storedAll, a) done;
	when(shows_end(a) || !has_marker(a)) add(ended, a) done
}

inline look() { list(a); phase[a] = Listed; turn = a }

#ifdef NO_SETTLE_TIME
#define may_give_up (shows_end(a) || !has_marker(a))
#else
#define may_give_up true
#endif

/*
 * The settle time can be over at any moment. Whatever a batch does while it is
 * waited for behind a closed fence, it could as well have done before.
 */
proctype Doubt(byte a) {
end:
	do
	:: d_step { phase[a] == Doubting && is_free && has(ended, a) -> look() }
	:: d_step { phase[a] == Doubting && is_free && !has(ended, a) && may_give_up ->
		when(!shows_end(a)) close_fence(attempt[a].fence) done;
		read_marker(); look() }
	:: d_step { phase[a] == Listed && !listing.open -> resolve() }
#ifdef MARKER_BEFORE_FENCE
	:: d_step { phase[a] == Doubting && is_free && !has(ended, a) && !has_marker(a) -> add(ended, a) }
#endif
#ifdef LIST_BEFORE_MARKER
	:: d_step { phase[a] == Listed && !listing.open && turn == a -> turn = 0 }
	:: d_step { phase[a] == Listed && is_free && shows_end(a) -> add(ended, a) }
#endif
	od
}

/* ---- Looking: look.go ---- */

#ifdef SWEEP_IGNORES_ATTEMPT
#define is_accounted_for (copy == record[key].id)
#else
#define is_accounted_for (record[key].attempt == by || has(record[key].spent, by))
#endif
#define is_awaited (record[key].attempt == 0 || intended && record[key].attempt == attempt[by].supersedes[key])

inline next_copy() {
	copy = 1;
	do :: has(listing.ids, copy) -> break :: else -> copy++ od;
	key = stamp[copy].item; by = stamp[copy].attempt; intended = has(attempt[by].intents, key)
}

/* Copies come by rising id, so the first of an attempt is ours, and later ones are the user's. */
inline meet() {
	if
	:: is_accounted_for -> skip
	:: !is_accounted_for && is_awaited ->
		step(key, Find); write_record(key, by, copy)
	:: else ->
		add(record[key].spent, by);
		when(intended || stamp[copy].version == record[key].version) record[key].extra = copy done
	fi;
	drop(attempt[by].intents, key); drop(listing.ids, copy)
}

inline raise_floors() {
	highest = max(highest, listing.top);
	each_attempt { when(is_covered(b)) attempt[b].floor = listing.top done };
	when(listing.owner == MAILBOX) savedFloor = listing.top; straysFloor = (strays -> savedFloor : 0) done
}

#define any_unswept (is_unswept(0) || is_unswept(ITEMS - 1))

proctype Look() provided (listing.open) {
end:
	do
	:: d_step { any_unswept -> each_item { sweep(i) }; skip }
	:: d_step { !any_unswept && listing.ids != 0 -> next_copy(); meet() }
	:: d_step { !any_unswept && listing.ids == 0 -> raise_floors(); listing.open = false; listing.owner = 0; listing.top = 0 }
#ifdef REMOVE_BEFORE_RECORD
	:: d_step { !any_unswept && listing.ids != 0 ->
		next_copy();
		when(!is_accounted_for && !is_awaited && has(present, copy)) remove(copy) done }
#endif
	od
}

/* ---- One run after another: mailbox.go, sweep.go ---- */

#define is_resumed(b) (attempt[b].fence != 0 && !attempt[b].abandoned)

/* An older attempt's copy may have settled an item of a resumed one. */
inline recall() {
	highest = savedFloor;
#ifndef KEEP_OLD_FENCES
	remove_unknown_fences();
#endif
	each_item { sweep(i) };
	each_attempt {
		each_item {
			when(is_resumed(b) && has(attempt[b].intents, i) && record[i].attempt == attempt[b].supersedes[i])
				underWay[i] = Sending; step(i, Lose)
			done
		}
	}
}

/* As in a doubt, the markers are read before the listing. */
inline begin_closing() {
	quiet = writesBegun == 0; offered = 0; count = strays;
	each_attempt { when(attempt[b].fence != 0) count++; when(shows_end(b)) add(ended, b) done done };
#ifdef NO_CLOSING_SWEEP
	count = 0;
#endif
	when(count > 0) list(MAILBOX) done
}

inline check_outcome() {
	each_item {
		count = 0;
		each_id { count = count + (has(present, c) && stamp[c].item == i && c != usersCopy) };
		require(never_lost, has(failed, i) || is_current(i) && has(present, record[i].id));
		require(stored_once, !quiet || count == (record[i].attempt != 0))
	}
}

inline wipe_memory() {
	each_attempt {
#ifdef NO_INTENT
		when(phase[b] == Intended || phase[b] == Sent) forget(b) done;
#endif
		phase[b] = 0;
		when(request[b].at == 0) request[b].members = 0 done;
		each_item { request[b].id[i] = 0 }
	};
	each_item { underWay[i] = 0; doubtsAbout[i] = 0 };
	listing.open = false; listing.owner = 0; listing.ids = 0; listing.top = 0;
	offered = 0; queue = 0; failed = 0; highest = 0; lanesBusy = 0; attemptsOpen = 0; turn = 0;
	idle = 0; ended = 0; storedAll = 0; quiet = false; stage = Opening
}

#define is_drained  (stage == Working && attemptsOpen == 0)
#define all_settled (is_settled(0) && is_settled(ITEMS - 1))

proctype Migrate() provided (is_free) {
	do
	:: d_step { stage == Opening -> recall(); list(MAILBOX); stage = CatchingUp }
	:: d_step { stage == CatchingUp ->
		each_attempt { when(is_resumed(b)) attemptsOpen++; doubt(b) done };
		stage = Working }
	:: d_step { is_drained && !all_settled && offered != 0 -> offered = 0 } /* the next round */
	:: d_step { is_drained && all_settled -> begin_closing(); stage = Sweeping }
	:: d_step { stage == Sweeping ->
		each_attempt { when(has(ended, b) || attempt[b].intents == 0) forget(b) done };
		check_outcome();
		remove_unknown_fences(); idle = 0; ended = 0; stage = Closed }
	/* If a single write has outlasted the run, the administrator runs once more after it. */
	:: d_step { stage == Closed && !quiet && writesBegun == 0 -> wipe_memory() }
	:: atomic { stage == Closed && quiet -> stage = Stopped; break }
	od
}

/* The first batch has gone past the copy, and the engine has not heard of it. */
#define is_unrecorded(id) (stamp[id].attempt == 1 && (shows_end(1) || has(marker[1].stored, stamp[id].item)) && phase[1] == Sent)

proctype Fate() provided (stage != Opening && stage != Stopped) {
end:
	do
	:: d_step { fault; wipe_memory() } /* a crash; after the end, another run */
#ifdef EDITS
	:: d_step { fault; wipe_memory(); version[0]++ }
#endif
#ifdef UNSTAMP
	:: d_step { is_unrecorded(1) && fault; wipe_memory(); unstamped = 1 }
	:: d_step { is_unrecorded(2) && fault; wipe_memory(); unstamped = 2 }
#endif
#ifdef LOSS
	:: d_step { fault; wipe_memory();
		each_attempt { forget(b) };
		each_item {
			record[i].attempt = 0; record[i].id = 0; record[i].version = 0;
			record[i].spent = 0; record[i].obsolete = 0; record[i].extra = 0
		};
		savedFloor = 0; strays = true; straysFloor = 0 }
#endif
	od
}

init {
	byte n;
	atomic {
		run Migrate(); run Look(); run Fate();
		for (n : 0 .. ITEMS - 1) { run Reader(n) };
		for (n : 1 .. ATTEMPTS) {
			run Lane(n); run Doubt(n); run Zimbra(n);
#ifdef USER
			run User(n)
#endif
		}
	}
}

#ifdef LIVENESS
ltl eventually_settled { <>[] (stage == Stopped && all_settled) }
#endif
