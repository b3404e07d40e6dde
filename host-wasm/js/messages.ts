// Generated from the types in schemas/src. Do not edit.

/**
 * From the page. Each gets one answer, whose type is named here unless it is `null`.
 */
export type Command = { "open": OpenOptions } | "ping" | { "install": AppSource } | { "update": { id: string, source: AppSource, } } | { "provide": { key: string, source: AppSource, } } | { "revert": { id: string, version: number, } } | { "remove": { id: string, } } | "apps" | { "versions": { id: string, } } | { "fetchLibraries": { id: string, } } | { "mount": { view: number, id: string, theme: Theme, locale: string, } } | { "unmount": { view: number, } } | { "setTheme": { view: number, theme: Theme, } } | { "setVisible": { view: number, visible: boolean, } } | { "resetStrikes": { view: number, } } | "model" | { "setModel": Endpoint | null } | { "appModel": string } | { "setAppModel": [string, Endpoint | null] } | "usage" | { "setCap": [string, Cap | null] } | { "inspect": Array<string> } | "connections" | { "declare": { id: string, requirement: unknown, } } | { "revoke": { id: string, slot: string, } } | { "isConnected": { view: number, } } | "hasWaitingCredentials" | { "answer": { question: number, allowed: boolean, remember: Remember | null, } } | { "say": { turn: number, said: Said, } };

/**
 * From the worker, unasked.
 */
export type Event = { "problem": { view: number, problem: Problem, } } | { "stopped": { view: number, reason: StopReason, message: string, } } | { "app": { view: number, event: string, data: unknown, } } | "changed" | { "ask": { id: number, question: Question, base64: string | null, } } | { "withdraw": { id: number, } } | { "turn": { id: number, prompt: Prompt, } } | { "pageTurn": { id: number, model: string, prompt: Prompt, } } | { "called": ModelCall } | { "answered": { id: string, result: CallResult, } } | { "frame": FrameSeen };

export type OpenOptions = { name: string, model: ModelChoice | null, relay: RelayOptions | null,
/**
 * Or the recovery key. Only the full build can use it.
 */
passphrase: string | null,
/**
 * If the stored list of apps is damaged, sets it aside so that a backup can be imported.
 */
recover: boolean, };

export type ModelChoice = "callback" | { "endpoint": Endpoint };

export type Endpoint = { kind: EndpointKind,
/**
 * Ends in `/v1`. Anthropic's may be left out, and a model in the page has none.
 */
baseUrl?: string,
/**
 * For a model in the page, the URL of a GGUF file or a name that `addPageModel` gave.
 */
model: string,
/**
 * Left out, the key already stored for this `baseUrl` is kept. Empty, it is removed.
 */
apiKey?: string,
/**
 * The id of an endpoint that the relay holds. Turns then go there, with the relay's key.
 */
relayEndpoint?: string, };

export type EndpointKind = "openai" | "anthropic" | "page";

/**
 * The stored model choice, without its key.
 */
export type ModelSettings = { kind: EndpointKind, baseUrl: string, model: string, hasKey: boolean, relayEndpoint: string | null, };

export type RelayOptions = { url: string,
/**
 * The one-time pairing code. It is needed only once.
 */
code?: string, };

export type HostStatus = { storage: StorageKind, relay: Pairing | null, };

export type StorageKind = "opfs" | "memory";

/**
 * This browser's standing with the relay. An owner's page uses the token to approve.
 */
export type Pairing = { url: string, role: Role, token: string, };

export type AppSource = { html: string,
/**
 * Shown until the app announces its own name.
 */
name?: string,
/**
 * The runtime contract. An update that leaves it out keeps the current one.
 */
contract?: unknown,
/**
 * Connection requirements, which are declared for the user to approve.
 */
connections?: Array<unknown>,
/**
 * For an app that ships with the embedder. It is installed only once, and its updates are pinned.
 */
starter?: Starter, };

/**
 * One release of an app that ships with an embedder.
 */
export type Starter = { name: string, version: number, };

export type App = { id: string, name: string, version: number, description: string | null, iconEmoji: string | null, iconColor: string | null,
/**
 * What it was installed from. An imported file can claim any.
 */
starter?: Starter, };

export type AppVersion = { version: number, note: string | null, createdAt: string, pinned: boolean, };

/**
 * Something about a running app that its user should see.
 */
export type Problem = { code: ProblemCode, message: string, };

export type ProblemCode = "COMPILE_ERROR" | "EXCEPTION" | "BLOCKED" | "UNSUPPORTED" | "LIBRARY" | "ALERT" | "BLANK" | "BAD_FRAME" | "NO_MODEL" | "MODEL_FAILED" | "PARSE_BUDGET" | "USAGE_CAP" | "NOT_CONNECTED" | "ROLLED_BACK" | "NOT_SAVED";

export type StopReason = "takenOver" | "changed" | "removed" | "failed";

/**
 * Something that only the user may allow.
 */
export type Question = { app: AppName, } & ({ "kind": "net-write", method: Method, host: string, url: string, body: string | null,
/**
 * The model of the app's chat wrote it, so an answer holds for this request alone.
 */
fromChat?: boolean,
/**
 * It is a message in the user's name, so an answer holds for this request alone.
 */
eachTime?: boolean,
/**
 * The name of the chat that such a message is for, from the linked device and not from the app.
 */
chatName?: string, } | { "kind": "data-write", change: DataChange, } | { "kind": "open-url", url: string, } | { "kind": "download", name: string, size: number, } | { "kind": "contract", text: string, } | { "kind": "endpoint", url: string, model: string, });

export type Subject = { "kind": "net-write", method: Method, host: string, url: string, body: string | null,
/**
 * The model of the app's chat wrote it, so an answer holds for this request alone.
 */
fromChat?: boolean,
/**
 * It is a message in the user's name, so an answer holds for this request alone.
 */
eachTime?: boolean,
/**
 * The name of the chat that such a message is for, from the linked device and not from the app.
 */
chatName?: string, } | { "kind": "data-write", change: DataChange, } | { "kind": "open-url", url: string, } | { "kind": "download", name: string, size: number, } | { "kind": "contract", text: string, } | { "kind": "endpoint", url: string, model: string, };

/**
 * What more the user allows along with one write.
 */
export type Remember = "forNow" | { "under": string };

export type AppName = { id: string, name: string, };

export type Prompt = { system: string, messages: Array<Message>, maxOutputTokens: number | null,
/**
 * A JSON Schema for the reply, for a model that can be held to one.
 */
schema: object | null, };

export type Message = { role: string, content: string, };

export type Said = { "piece": string } | { "done": string } | { "ended": Ending } | { "failed": { code: string | null, message: string, retryable: boolean | null, } };

/**
 * Why a command failed. The page rejects with an `Error` that has these two fields.
 */
export type Failure = { code: FailureCode, message: string, };

export type FailureCode = "INVALID" | "NOT_FOUND" | "TOO_LARGE" | "BUSY" | "FULL" | "STORAGE" | "CORRUPT" | "LOCKED" | "TOO_NEW" | "RELAY_DOWN" | "NOT_PAIRED" | "NO_MODEL" | "MODEL_FAILED" | "SETUP" | "CLOSED" | "CANCELLED" | "CONFLICT" | "NEEDS_FULL";

export type Theme = "light" | "dark";

export type Method = "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";

/**
 * One row of `snug_connections`. It never holds a credential.
 */
export type Connection = { appId: string, slot: string, requirement: Record<string, unknown>, requirementVersion: number,
/**
 * An edit that waits for approval while the old grant keeps serving.
 */
pendingRequirement: Record<string, unknown> | null, provenance: Provenance, status: Status,
/**
 * The ceiling. It grants nothing until the status is `approved`.
 */
allowedHosts: Array<string>, approvedAt: string | null, revokedAt: string | null, };

/**
 * Who proposed a connection (spec §12.1).
 */
export type Provenance = "registry" | "inference" | "user_docs" | "starter" | "user" | "shared";

export type Role = "owner" | "member";

export type Status = "declared" | "approved" | "revoked";

/**
 * An app that is ready to start.
 */
export type Mounted = { name: string, launch: Launch, };

/**
 * What the sandbox page needs to start an app.
 */
export type Launch = {
/**
 * The app's HTML with its libraries inside.
 */
document: string, localStorage: Array<[string, string]>, };

/**
 * Something that the prelude saw which the protocol has no frame for.
 */
export type Note = "loaded" | "settled" | { "problem": Problem } | { "unsendable": { type: string, requestId: string, } } | { "setItem": { key: string, value: string, } } | { "removeItem": { key: string, } } | "clearItems" | { "openLink": { url: string, } } | { "download": { name: string, base64: string, } };

/**
 * What an app has asked of the model in this browser.
 */
export type Usage = {
/**
 * Empty for the calls that belong to no app.
 */
id: string, calls: number, inputTokens: number, outputTokens: number,
/**
 * How many of those tokens no server counted. They are taken as four bytes each.
 */
estimatedTokens: number,
/**
 * What counts toward today's cap.
 */
today: Cap, cap: Cap, };

/**
 * How much an app may ask by itself in one day, UTC.
 */
export type Cap = { calls: number, tokens: number, };

/**
 * One request to a model.
 */
export type ModelCall = { id: string, app: string | null,
/**
 * `turn` for an app's own request.
 */
purpose: string,
/**
 * The URL that it went to, or else the name of the model in the page.
 */
to: string,
/**
 * Milliseconds since 1970.
 */
at: number,
/**
 * The request's body, to the byte. Keys travel in headers, which are not kept.
 */
sent: string,
/**
 * `null` while it is under way.
 */
result: CallResult | null, };

export type CallResult = {
/**
 * All that the model wrote.
 */
text: string,
/**
 * What the server sent apart from the text, as the model's reasoning. No app gets it.
 */
reasoning: string | null,
/**
 * The size of the response's body, with the stream's framing.
 */
receivedBytes: number, firstTextMs: number | null, ms: number,
/**
 * As the server counted them.
 */
inputTokens: number | null, outputTokens: number | null, isCut: boolean, error: string | null, };

/**
 * A frame between an app and the host, or a note from the app's prelude, which starts with `!`.
 */
export type FrameSeen = { app: string, isFromApp: boolean, at: number, bytes: number,
/**
 * The first 16,384 characters.
 */
text: string, };

export type Ending = {
/**
 * The model ran out of tokens.
 */
isCut: boolean, inputTokens?: number, outputTokens?: number,
/**
 * What the server sent apart from the text, as the model's reasoning.
 */
reasoning?: string,
/**
 * What went wrong, in words that follow "the model". The app may read them.
 */
fault?: string,
/**
 * The server's own words, and the remedy. They are for the user alone.
 */
detail?: string, retryable?: boolean,
/**
 * The request is worth making again after this long.
 */
againMs?: number, };

/**
 * An endpoint with no `apiKey` gets the one that is stored for its `baseUrl`.
 */
export type ModelCommand = { "list": Endpoint } | { "test": Endpoint };

/**
 * How a model answered one small question.
 */
export type ModelTrial = { reply: string,
/**
 * Whether the reply held a JSON object, as an app needs.
 */
isInForm: boolean, ms: number, };

export type FullCommand = { "data": DataCommand } | { "file": FileCommand } | { "model": ModelCommand } | { "protection": ProtectionCommand } | { "sync": SyncCommand } | "handOverCredentials";

/**
 * Each gets one answer, whose type is named here unless it is `null`.
 */
export type DataCommand = { "tables": { id: string, } } | { "browse": { id: string, table: string, query: RowQuery, } } | { "previewCsv": { id: string, table: string, settings: CsvSettings, } } | { "importCsv": { id: string, table: string, settings: CsvSettings, } } | { "exportCsv": { id: string, table: string, semicolons: boolean, } };

export type Table = { name: string,
/**
 * `null` for a view, which takes no import.
 */
rows: number | null, };

export type RowQuery = { offset?: number,
/**
 * 50 unless given, and at most 500.
 */
limit?: number,
/**
 * Only rows with this text in some column.
 */
search?: string,
/**
 * A column's name.
 */
sort?: string, descending?: boolean, };

export type RowPage = { columns: Array<string>, rows: Array<Array<Cell | null>>,
/**
 * How many rows match, on all pages.
 */
total: number, };

/**
 * A value for display: long text is cut, and a BLOB is described.
 */
export type Cell = number | string;

/**
 * How to read a file. What is left out is worked out from the file, or asked.
 */
export type CsvSettings = {
/**
 * A label of the Encoding Standard, such as `windows-1250`. A BOM overrides it.
 */
encoding?: string, separator?: string,
/**
 * The line with the headings, from 1. It is 0 if there are none.
 */
headerLine?: number,
/**
 * By the name of the table's column. An empty source leaves that column to its default.
 */
columns?: { [key in string]: CsvSource }, dateOrder?: DateOrder, decimalMark?: DecimalMark,
/**
 * The file writes money spent as a positive amount.
 */
flipSigns?: boolean,
/**
 * Imports the other rows when some cannot be read.
 */
skipProblems?: boolean,
/**
 * Also adds the rows that the table has already.
 */
keepDuplicates?: boolean, };

/**
 * The file's columns, counted from 0, that fill one column of the table.
 */
export type CsvSource = { from?: number,
/**
 * Money out, where `from` holds only money in.
 */
minus?: number,
/**
 * Says whether each amount is in or out, with words such as `CR` and `DR`.
 */
direction?: number, };

export type DateOrder = "dayFirst" | "monthFirst" | "yearFirst";

export type DecimalMark = "point" | "comma";

export type CsvPreview = {
/**
 * How the file is read.
 */
settings: CsvSettings,
/**
 * Whether an earlier import of a file with these headings supplied settings.
 */
isRemembered: boolean,
/**
 * If the encoding is not Unicode, a few cells whose letters depend on it, for the user to check.
 */
spellings: Array<string>,
/**
 * The file's columns.
 */
headings: Array<string>,
/**
 * The table's columns that a file can fill.
 */
targets: Array<CsvTarget>,
/**
 * While there are any, `sample` and `report` are empty and an import is refused.
 */
questions: Array<CsvQuestion>,
/**
 * The first rows as they would be stored.
 */
sample: RowPage | null, report: CsvReport, };

export type CsvTarget = { name: string,
/**
 * Whether it takes `minus`, `direction` and `flipSigns`.
 */
isAmount: boolean, };

export type CsvQuestion = { text: string, answers: Array<CsvAnswer>, };

export type CsvAnswer = { label: string,
/**
 * To be added to the settings. `columns` is added to by name.
 */
settings: CsvSettings, };

export type CsvReport = { added: number,
/**
 * Rows that the table has already.
 */
duplicates: number,
/**
 * Rows that cannot be read, or that the table refuses.
 */
problemCount: number,
/**
 * The first 20 of those.
 */
problems: Array<CsvLine>,
/**
 * Titles above the rows, and totals below them.
 */
leftOut: Array<CsvLine>,
/**
 * Restoring this snapshot undoes the import. `null` if nothing was changed.
 */
snapshot: number | null, };

export type CsvLine = { line: number, text: string, };

/**
 * Each gets one answer, whose type is named here unless it is `null`.
 */
export type FileCommand = { "export": { skipDamaged: boolean, } } | { "import": { passphrase: string | null, review: boolean, } } | { "add": { ids: Array<string> | null, passphrase: string | null, review: boolean, } } | { "list": { passphrase: string | null, } } | "undoSince" | "undo" | "forgetUndo" | "waiting" | { "review": { id: string | null, } } | { "exportApp": { id: string, } } | { "exportBundle": { id: string, docs: Array<string>, } } | { "reset": { id: string, } } | { "snapshots": { id: string, } } | { "restore": { id: string, snapshot: number, } } | { "startOver": { id: string, } } | "setAside" | { "exportSetAside": { name: string, wal: boolean, } } | { "removeSetAside": { name: string, } };

export type ImportReport = {
/**
 * Under the ids that they have here.
 */
apps: Array<App>, skipped: Array<Skipped>,
/**
 * The file's contracts and endpoint that are not in use, because nobody has said yes to them.
 */
waiting: Array<Question>, };

/**
 * Something in a file that was not imported.
 */
export type Skipped = { kind: SkippedKind, appId: string | null, name: string, reason: string, };

export type SkippedKind = "app" | "connection" | "contract" | "table" | "column" | "object";

export type AppInFile = {
/**
 * What the model would be told about the app.
 */
contract: string | null,
/**
 * The hosts that it asks to reach.
 */
hosts: Array<string>, id: string, name: string, version: number, description: string | null, iconEmoji: string | null, iconColor: string | null,
/**
 * What it was installed from. An imported file can claim any.
 */
starter?: Starter, };

/**
 * An app's data as it once was.
 */
export type Snapshot = { id: number,
/**
 * The version of the app that the data belonged to.
 */
version: number, note: string, createdAt: string, };

/**
 * A database that is kept only so that it can be repaired.
 */
export type SetAside = { name: string, note: string, };

export type ProtectionCommand = "status" | { "protect": { passphrase: string, } } | "unprotect" | { "changePassphrase": { passphrase: string, } };

export type ProtectionStatus = { isOn: boolean,
/**
 * Files from before could not be erased yet. Each open and each status tries again.
 */
hasPlaintextLeft: boolean, };

export type SyncCommand = { "run": SyncRequest } | "runIfAuto" | "status" | { "setAuto": boolean } | { "restore": string } | { "discard": string };

export type SyncRequest = {
/**
 * Opens a file that another device sealed. It is needed once.
 */
passphrase?: string,
/**
 * Stores the file under this device's own key or, if it is not protected, readable.
 */
unseal?: boolean,
/**
 * The side to keep, by the id of a conflict. One that no longer conflicts is passed over.
 */
choices?: { [key in string]: Side }, };

export type Side = "local" | "remote";

export type SyncReport = { pulled: Array<SyncItem>, pushed: Array<SyncItem>, conflicts: Array<SyncConflict>, };

/**
 * One of the things that are merged each on its own.
 */
export type SyncItem = {
/**
 * `app:<app id>`, `model`, `setting:<key>`, `profile:<key>` or `chat:<thread id>`.
 */
id: string, name: string, deleted: boolean, };

export type SyncConflict = {
/**
 * As in [`SyncItem`].
 */
id: string, name: string,
/**
 * The side that deleted it. `null` if both changed it.
 */
deletedOn: Side | null, };

/**
 * The side of a conflict that was not chosen.
 */
export type Unchosen = { id: string, name: string, from: Side, createdAt: string, };

export type SyncStatus = { auto: boolean,
/**
 * When the last sync ended, as the user file writes a time.
 */
syncedAt: string | null,
/**
 * The relay's file is sealed under a key that is not this user file's. `unseal` ends that.
 */
hasOtherKey: boolean,
/**
 * Those that the last sync found.
 */
conflicts: Array<SyncConflict>, unchosen: Array<Unchosen>, };

/**
 * Each gets one answer, whose type is named here unless it is `null`.
 */
export type ChatCommand = { "build": { text: string, } } | { "send": { id: string, text: string, utcOffset: number, } } | { "history": { id: string, } } | { "undo": { id: string, message: number, } } | { "clear": { id: string, } };

export type ChatSignal = "cancel" | { "lines": { trial: number, lines: string, } } | { "left": { trial: number, } };

export type ChatEvent = { "step": ChatStep } | { "text": string } | { "try": { trial: number, launch: Launch, } } | { "lines": string } | "trialOver";

export type ChatStep = "routing" | "answering" | "querying" | "planning" | "requesting" | "confirming" | "writing" | "trying" | "repairing";

export type ChatMessage = { id: number,
/**
 * `user`, `assistant` or `system`.
 */
role: string,
/**
 * A model or a stranger may have written it, so show it as plain text.
 */
text: string, createdAt: string,
/**
 * Whether this device can still take `details.change` back.
 */
canUndo: boolean, details: ChatDetails, };

/**
 * What a reply rests on, and what it did.
 */
export type ChatDetails = {
/**
 * `null` if the reply asks what was meant.
 */
intent: Intent | null, query: QueryResult | null, change: DataChange | null,
/**
 * What became of `change`.
 */
outcome: ChangeOutcome | null, requests: Array<ChatRequest>,
/**
 * The version that the reply made.
 */
version: number | null,
/**
 * The slots of the connections that it declared for review.
 */
declared: Array<string>, };

/**
 * What a message asks for (spec §19).
 */
export type Intent = "data_read" | "data_write" | "schema_change" | "app_change" | "provider_read" | "provider_write" | "app_question" | "other";

export type QueryResult = { sql: string, columns: Array<string>, rows: Array<Array<string | number | null>>,
/**
 * The query has more rows than these.
 */
isCut: boolean,
/**
 * Set if the rows are labels and numbers, which suit such a chart.
 */
chart: ChartKind | null, };

export type ChartKind = "bars" | "line";

/**
 * What some statements did to a copy of an app's data.
 */
export type DataChange = { statements: Array<CountedStatement>,
/**
 * Also those that triggers and foreign keys reached.
 */
tables: Array<TableChange>, };

export type CountedStatement = { sql: string,
/**
 * The rows that it matched.
 */
count: number, };

export type TableChange = { name: string, columns: Array<string>, added: number, changed: number, removed: number,
/**
 * The first of them.
 */
rows: Array<RowChange>, };

export type RowChange = { before: Array<string | number | null> | null, after: Array<string | number | null> | null, };

export type ChangeOutcome = "applied" | "declined" | "stale" | "empty" | "undone";

export type ChatRequest = { method: Method, url: string,
/**
 * The provider's, or `null` if no answer came.
 */
status: number | null, refusal: string | null, };
