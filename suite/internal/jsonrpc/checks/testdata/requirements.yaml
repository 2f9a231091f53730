# What the Model Context Protocol demands of a server, and which checks cover it. The rows are model-labelled, and
# paraphrase the specification. requirements_test.go holds them to the checks, and makes docs/requirements.md of them.
#
#   must, should  the requirement
#   in            its revision, where only one of 2025-11-25 and 2026-07-28 has it
#   checks        the checks that cover it, without "context."
#   open          what a check would send and demand; beside checks, the part that they leave out
#   unseen        why a client cannot see it in ordinary use
#
# A page has its newest name. Demands on clients, gateways and custom transports are left out, and so are those that
# only say to follow another page.
pages:
- page: basic
  rows:
  - must: Every message is JSON-RPC 2.0
    checks: [messages.envelope]
  - must: Every request gets one response
    checks: [messages.answered, messages.unknown-method, clients.survives, clients.json, clients.pieces, clients.pipelined, clients.meta, clients.headers, clients.two-at-once]
  - must: A result repeats the request's id
    checks: [messages.id, clients.ids]
  - must: An error repeats the request's id, if that could be read
    checks: [messages.id, messages.error-id]
  - must: A success has a result, and an error an integer code and a message
    checks: [messages.envelope]
  - must: The server's own requests have a string or integer id
    in: 2025-11-25
    checks: [messages.envelope]
  - must: The server uses no request id twice in a session
    in: 2025-11-25
    checks: [messages.own-ids]
  - must: A notification gets no response
    checks: [messages.notification]
  - must: A notification has no id
    checks: [messages.own-ids]
  - must: Every result has a resultType
    in: 2026-07-28
    checks: [messages.result-type]
  - must: A resultType comes from the core or from an advertised extension
    in: 2026-07-28
    checks: [messages.result-type]
    open: Once a request declares an extension any string passes; demand one that it defines
  - must: No undefined error code from -32020 to -32099
    in: 2026-07-28
    checks: [messages.error-codes]
  - must: The codes -32020 to -32022 keep their meanings
    in: 2026-07-28
    open: Demand that a request with right headers and a supported version gets neither -32020 nor -32022
  - must: The retired codes -32002 and -32042 are not sent
    in: 2026-07-28
    checks: [messages.error-codes, resources.not-found]
  - should: The server's own error codes lie outside JSON-RPC's reserved range, and outside -32000 to -32019
    in: 2026-07-28
    open: Warn of a code from -32768 to -32000 that neither JSON-RPC nor the protocol defines
  - must: Nothing is inferred from earlier requests on the connection
    in: 2026-07-28
    checks: [meta.required]
    open: After a request that declares elicitation or a logLevel, send one without, and demand that neither lingers
  - should: Requests of several conversations may interleave
    in: 2026-07-28
    checks: [clients.two-at-once, clients.pipelined]
  - should: Related requests need not share a connection
    in: 2026-07-28
    open: Follow a cursor on a new connection, and demand the page
  - must: State that spans requests has an explicit handle
    in: 2026-07-28
    unseen: &meaning It depends on what the server's tools and data mean
  - must: A schema is valid in its dialect, which is 2020-12 unless it names another
    checks: [tools.schemas]
  - must: The server can validate by 2020-12, and reports a dialect that it cannot handle
    unseen: &noschema A client sends a server no schema
  - should: Supported dialects are documented
    unseen: &docs It is about documentation
  - must: A $ref to the network is not fetched by default
    in: 2026-07-28
    unseen: *noschema
  - should: Fetching and validating schemas is bounded, and an unresolved $ref is rejected
    in: 2026-07-28
    unseen: *noschema
  - must: A _meta key is an optional dotted prefix and a well-formed name
    checks: [meta.keys, meta.item-keys]
  - should: A _meta prefix is in reverse DNS order
    unseen: Only its owner knows which end of a name is the domain
  - must: Nothing is assumed about values at reserved _meta keys
    open: Send a reserved key that no revision defines, and demand the usual answer
  - must: A request that lacks a required _meta field gets -32602 and 400, and no other field is required
    in: 2026-07-28
    checks: [meta.required, meta.client-info-optional]
  - must: The server relies on no capability that the client left out
    in: 2026-07-28
    checks: [messages.input-required, capabilities.respected]
  - must: A missing client capability gets -32021 with requiredCapabilities, and 400
    in: 2026-07-28
    checks: [messages.missing-capability]
  - should: Every result names the server
    in: 2026-07-28
    checks: [meta.server-info]
  - should: clientInfo does not change behaviour
    in: 2026-07-28
    checks: [meta.client-info-optional]
    open: List under another client name, and demand the same items
  - must: Trace context in _meta has the W3C formats
    in: 2026-07-28
    open: Wherever the server sends traceparent, tracestate or baggage, demand the format
- page: basic/lifecycle
  in: 2025-11-25
  rows:
  - must: initialize is answered with the server's capabilities and identity
    checks: [lifecycle.offered, lifecycle.initialize, lifecycle.next-client, clients.capable]
  - should: No request but ping comes before the initialized notification
    checks: [lifecycle.no-early-requests]
    open: Demand the same as a capable client
  - must: A supported version is echoed
    checks: [lifecycle.version-echo]
  - must: An unsupported version is answered with a supported one
    checks: [lifecycle.version-unknown]
  - should: That fallback is the server's latest
    checks: [lifecycle.version-latest]
  - must: Messages keep to the negotiated revision
    checks: [messages.envelope, tools.call, prompts.get]
  - must: Only negotiated capabilities are used
    checks: [capabilities.respected]
  - should: The server's own requests time out, and are then cancelled
    unseen: &time No time limit is given, so no wait would prove it
- page: basic/versioning
  in: 2026-07-28
  rows:
  - must: An unsupported version gets -32022 with the supported ones
    checks: [versioning.unsupported]
  - must: An extension's name is a _meta key with a prefix
    checks: [capabilities.extension-names]
  - must: With an extension that only one party has, the server keeps to the core or returns an error
    checks: [messages.result-type]
    open: Declare an unknown extension, and demand a core result or an error
  - should: A server with no handshake names its versions when it refuses initialize
    checks: [versioning.names-versions]
- page: basic/transports
  rows:
  - must: Messages are UTF-8
    checks: [messages.json, clients.pieces, clients.ids]
- page: basic/transports/stdio
  rows:
  - must: stdout carries only messages, each on one line
    checks: [stdio.clean-stdout]
  - must: No request is written to stdout
    in: 2026-07-28
    checks: [capabilities.respected]
  - must: Nothing more is sent for a cancelled request
    in: 2026-07-28
    open: Cancel a subscription or a slow call, make another request, and demand silence about the first after its answer
  - should: The server exits when stdin closes
    in: 2026-07-28
    checks: [stdio.exits]
- page: basic/transports/streamable-http
  rows:
  - must: One endpoint takes POST
    checks: [lifecycle.offered]
  - must: A foreign Origin gets 403
    checks: [http.origin]
  - should: A local server listens on loopback only
    unseen: The suite contacts only the address that it is given
  - should: Connections are authenticated
    unseen: Whether a server is meant to be public is its owner's choice
  - must: A notification gets an empty 202, or an error status
    in: 2025-11-25
    checks: [http.notification-accepted]
  - must: A notification gets an empty 202, or an error status
    in: 2026-07-28
    open: Post a stateless notification, and demand either
  - must: A client's response gets an empty 202, or an error status
    in: 2025-11-25
    checks: [http.response-accepted]
  - must: A request is answered as JSON or as an event stream
    checks: [http.content-type]
  - should: A stream begins with an event that has an id and no data
    in: 2025-11-25
    open: Where a stream's events have ids, demand that first event
  - should: A retry field comes before a connection is closed in mid-stream
    in: 2025-11-25
    open: Where a stream had to be resumed, demand the field
  - should: A request's stream comes to hold its response
    in: 2025-11-25
    checks: [messages.answered]
  - should: A stream ends after the response
    open: Read on after the response, and demand the end
  - should: Messages on a request's stream concern that request, and those on the GET stream concern none
    in: 2025-11-25
    checks: [tools.progress, messages.progress, http.one-stream]
    open: Demand that progress on a request's stream has that request's token, and not just any
  - must: Notifications on a request's stream concern that request
    in: 2026-07-28
    checks: [tools.progress, logging.messages, messages.progress, messages.notices]
    open: Demand that progress on a request's stream has that request's token, and not just any
  - must: No request is sent on a stream
    in: 2026-07-28
    checks: [capabilities.respected]
  - should: "A stream has X-Accel-Buffering: no"
    in: 2026-07-28
    open: Demand the header on each event stream
  - should: A dropped connection does not cancel the request
    in: 2025-11-25
    open: Leave a resumable stream early, resume it, and demand the response
  - must: A closed stream cancels its request, and nothing more is sent for it
    in: 2026-07-28
    unseen: The only channel on which it would show is closed
  - must: GET opens a stream or gets 405, and that stream has no response unless it is resumed
    in: 2025-11-25
    checks: [http.get]
  - must: A message goes to one stream only
    in: 2025-11-25
    checks: [http.one-stream]
    open: Compare requests and log messages too, and two GET streams
  - must: Event ids are unique in a session
    in: 2025-11-25
    checks: [http.event-ids]
  - should: An event id identifies its stream
    in: 2025-11-25
    unseen: &opaque The value is opaque to a client
  - must: Resuming replays nothing from another stream
    in: 2025-11-25
    checks: [http.resumption]
  - should: Session ids are unique
    in: 2025-11-25
    checks: [session.unique]
  - should: Session ids cannot be guessed
    in: 2025-11-25
    unseen: &random A few values do not show how they were made
  - must: A session id is visible ASCII
    in: 2025-11-25
    checks: [session.id]
  - should: A request that lacks a required session id gets 400
    in: 2025-11-25
    checks: [session.missing]
  - must: An ended session gets 404
    in: 2025-11-25
    checks: [session.ended]
  - should: Without a version header or a negotiated version, 2025-03-26 is assumed
    in: 2025-11-25
    open: Leave the header out after the handshake, and demand the usual answer
  - must: An unsupported version header gets 400
    checks: [http.version-header, versioning.unsupported]
  - must: A version header that is missing or differs from _meta gets 400 and -32020
    in: 2026-07-28
    checks: [headers.version]
  - must: An unknown method gets 404 and -32601
    in: 2026-07-28
    checks: [http.unknown-method]
  - must: A missing or different Mcp-Method gets 400 and -32020
    in: 2026-07-28
    checks: [headers.method]
  - must: A missing or different Mcp-Name gets 400 and -32020
    in: 2026-07-28
    checks: [headers.name, headers.tool-name]
  - must: An Mcp-Name in base64 is decoded before it is compared
    in: 2026-07-28
    checks: [headers.encoded-name]
  - must: A missing or different Mcp-Param header gets 400 and -32020
    in: 2026-07-28
    checks: [headers.param]
  - must: An Mcp-Param header in base64 is decoded before it is compared
    in: 2026-07-28
    open: Send a named tool's header encoded, and demand no -32020
  - must: An Mcp-Param header with invalid characters is rejected
    in: 2026-07-28
    open: Send an argument outside ASCII with its header not encoded, and demand 400 and -32020
  - must: No Mcp-Param header is expected for a null or absent argument
    in: 2026-07-28
    open: Where the configured input leaves such an argument out, demand no -32020
  - must: Header names match in any letter case
    in: 2026-07-28
    checks: [clients.headers]
  - should: Integer headers are compared as numbers
    in: 2026-07-28
    open: Send 42.0 for an argument of 42, and demand no -32020
  - should: With no handshake, GET and DELETE get 405, and a session id is ignored
    in: 2026-07-28
    checks: [http.stateless-only]
  - should: With no handshake, Last-Event-ID is ignored
    in: 2026-07-28
    open: Send it on a request, and demand the usual answer
  - should: The HTTP+SSE transport is given up
    in: 2026-07-28
    checks: [sse.deprecated]
- page: basic/patterns/cancellation
  rows:
  - must: The server cancels only a subscription, and says so when it ends one
    in: 2026-07-28
    checks: [messages.own-ids]
    open: Where the server ends a subscription, demand the notification
  - must: The server cancels only requests of its own that are in progress
    in: 2025-11-25
    open: Demand that each notifications/cancelled names a request that the server sent
  - should: A cancelled request is stopped and not answered
    unseen: A server may ignore a cancellation that comes late, or for work that it cannot stop
  - must: A cancellation that crosses the response does no harm
    checks: [clients.late-cancellation, clients.survives]
  - should: A cancellation that is malformed, or names an unknown request, is ignored
    checks: [clients.late-cancellation]
    open: Send a malformed one too
  - should: Reasons for cancelling are logged
    unseen: &inside It happens inside the server
- page: basic/patterns/mrtr
  in: 2026-07-28
  rows:
  - must: The server asks for input by input_required, never by a request
    checks: [capabilities.respected]
  - must: input_required answers only tools/call, prompts/get and resources/read
    checks: [messages.input-required]
  - must: It has inputRequests or requestState
    checks: [messages.input-required]
  - must: It asks only for what the client declared
    checks: [messages.input-required]
  - must: Each input request has its own key, and is for elicitation, sampling or roots
    checks: [messages.input-required, messages.server-requests]
  - must: A requestState that matters is protected, and rejected when altered
    unseen: Protection may be left out where tampering is harmless, which a client cannot know
  - should: A requestState is bound to a user, a time and a request
    unseen: &attack Only an attack would show it
  - must: The server does not count on a retry
    open: Leave an input_required unanswered, and demand that the next request is served
  - should: Malformed inputResponses get a JSON-RPC error
    open: Retry with a response of the wrong type, and demand an error or another input_required
  - should: Unknown inputResponses are ignored
    open: Retry with one more key, and demand the usual answer
  - should: Missing input is asked for again
    open: Retry with no responses, and demand input_required or a result
- page: basic/patterns/progress
  rows:
  - must: Progress increases
    checks: [tools.progress]
  - must: Progress names only the token of a request in progress
    checks: [tools.progress, messages.progress]
  - must: Progress stops at completion
    checks: [messages.progress]
    open: Over HTTP, read on after the response
  - must: A task's progress keeps the first request's token, and stops when the task ends
    in: 2025-11-25
    open: Give a task a token, and judge the progress that comes until after its end
  - should: A progress message is of use to a person
    unseen: &taste It is a matter of judgement
  - should: Progress is rate limited
    unseen: &load No rate is given, and only load would show one
- page: basic/patterns/subscriptions
  in: 2026-07-28
  rows:
  - must: The acknowledgment comes first, with the subscription's id
    checks: [subscriptions.acknowledged]
  - must: Only the kinds of notification that were asked for are sent
    checks: [subscriptions.acknowledged]
    open: Judge what follows the acknowledgment too
  - must: Each notification has the subscription's id
    checks: [subscriptions.acknowledged]
    open: Judge what follows the acknowledgment too
  - should: A subscription that the server ends gets a result first
    open: Where the server closes the stream, demand the result
- page: basic/utilities/ping
  in: 2025-11-25
  rows:
  - must: ping gets an empty result
    checks: [lifecycle.ping]
  - should: The server pings now and then, not too often, and logs failures
    unseen: *time
- page: basic/utilities/tasks
  in: 2025-11-25
  rows:
  - must: A server that runs tasks declares them
    unseen: &undeclared A client may not ask for a task that was not declared
  - must: Where tasks are not declared, a request for one is served plainly
    unseen: *undeclared
  - must: A plain call of a tool that needs a task gets -32601
    checks: [tasks.required]
  - should: A call as a task of a tool that has no such support gets -32601
    checks: [tasks.forbidden]
  - must: An accepted call gets a task with a string id
    checks: [tasks.created]
  - should: That answer comes at once
    unseen: *time
  - must: Task ids are unique
    open: Demand different ids for calls with different input
  - must: A task begins as working
    unseen: It may have moved on before the first answer is written
  - must: A task has both timestamps and its actual ttl
    checks: [tasks.created, tasks.get]
  - must: A final status never changes
    checks: [tasks.final, tasks.cancel]
  - must: tasks/result gives what the call would have
    checks: [tasks.result, tools.call, tools.structured]
  - must: tasks/result waits for the task to end
    checks: [tasks.result-waits]
  - must: Messages that belong to a task name it in their _meta
    checks: [tasks.result]
    open: As a capable client, demand it of the requests that a task makes
  - must: The taskId parameter counts, whatever the _meta says
    open: Send another id in _meta, and demand the task of the parameter
  - should: A task's state does not repeat its id in _meta
    open: Demand its absence from tasks/get, tasks/list, tasks/cancel and status notifications
  - should: A task is input_required while it waits for the client, and no longer
    open: As a capable client, poll before and after answering
  - should: tasks/get is not answered with a stream, where possible
    unseen: Only the server knows what is possible
  - must: A task that can be got is listed, with a cursor while more follow
    checks: [tasks.list]
  - must: A valid cancellation leaves the task cancelled before the response, and for good
    checks: [tasks.cancel]
  - must: Cancelling a task that has ended gets -32602
    checks: [tasks.cancel-ended]
  - must: An unknown task or cursor gets -32602
    checks: [tasks.unknown]
  - must: An internal error gets -32603
    unseen: &internal A client cannot cause an internal error at will
  - should: Errors are informative, and a failed task has a statusMessage that is
    unseen: *taste
  - must: A task is kept from other authorization contexts
    unseen: &second It takes a second user's credentials
  - must: Without such contexts, task ids cannot be guessed
    unseen: *random
  - should: A server that cannot tell its clients apart does not declare tasks.list
    unseen: A session or a process may be how it tells them apart
  - should: Tasks are limited in rate, number and lifetime, and long lists are paged
    unseen: *load
  - should: Cancelled work stops, expired tasks are freed, and all is logged, monitored and documented
    unseen: *inside
- page: basic/authorization
  rows:
  - should: An HTTP server that restricts access does so by this page
    checks: [auth.challenge]
  - should: A stdio server takes its credentials from the environment
    unseen: *inside
  - must: Protected resource metadata follows RFC 9728, and names an authorization server
    checks: [auth.metadata, auth.resource, auth.resource-exact, auth.authorization-servers]
  - must: The metadata is found by the challenge or at a well-known address
    checks: [auth.metadata-offered]
  - should: A challenge names the scopes needed
    checks: [auth.scope]
  - should: offline_access is not among the resource's scopes
    in: 2026-07-28
    checks: [auth.offline-access]
  - must: A request without authorization gets 401
    checks: [auth.challenge]
  - must: A token is validated before the request is served, and a bad or expired one gets 401
    checks: [auth.invalid-token, auth.challenge-again]
  - must: A token for another audience is refused
    checks: [auth.audience]
  - must: Too little scope gets 403, and a malformed authorization 400
    open: Send a token with too little scope that the user supplies, and demand 403
  - should: That 403 has insufficient_scope, all the scopes needed, and the metadata's address
    checks: [auth.insufficient-scope]
  - should: Scopes are chosen consistently, and with the user in mind
    unseen: *taste
  - must: A broader scope counts for those that it implies
    in: 2026-07-28
    unseen: Only the server knows which scope implies which
  - should: The resource's URI has no needless trailing slash, and is accepted with an upper-case scheme and host
    unseen: Only the server knows whether a slash matters, and the URI goes to the authorization server
  - must: Tokens are stored safely, and never passed on
    unseen: *inside
  - must: A proxy with a fixed client id gets consent for each client
    unseen: &pages It shows only in pages meant for a person
  - must: The authorization server publishes RFC 8414 or OpenID metadata, with its own issuer
    checks: [auth.issuer-metadata, auth.issuer]
  - must: Its metadata lists PKCE methods
    checks: [auth.pkce]
  - must: Its endpoints use HTTPS
    checks: [auth.issuer-metadata]
  - should: It supports client ID metadata documents
    checks: [auth.registration]
    open: Warn where there is only dynamic registration
  - should: It sends iss with an authorization response
    in: 2026-07-28
    checks: [auth.response-issuer]
    open: Only the metadata is judged; demand iss in the redirect too
  - must: If it sends iss, its metadata says so
    in: 2026-07-28
    checks: [auth.response-issuer]
    open: Compare the redirect with the metadata
  - must: It rotates the refresh tokens of public clients
    open: With --oauth, refresh and demand a new token
  - should: Its access tokens are short-lived
    unseen: *time
  - must: It follows OAuth 2.1, and validates redirect URIs and client metadata documents
    unseen: *attack
  - must: It shows the user the host of the redirect
    unseen: *pages
- page: client/elicitation
  rows:
  - must: Only modes that the client declared are used
    checks: [capabilities.respected, messages.input-required, messages.server-requests]
  - must: A request has a message, and a flat requestedSchema or a valid URL
    checks: [messages.server-requests]
    open: Declare the URL mode too, and demand a valid URL
  - must: A URL request has an elicitationId, which its completion repeats to that client alone
    in: 2025-11-25
    open: As a capable client, demand the id in both
  - must: The error -32042 lists URL elicitations with their ids, and has no other use
    in: 2025-11-25
    open: Wherever -32042 comes back, demand that list
  - must: A declined, cancelled or failed elicitation is handled
    in: 2026-07-28
    checks: [messages.answered]
    open: Cancel one too
  - must: A form asks for no secret, and a URL holds none and is not pre-authenticated
    unseen: *meaning
  - should: A form has no links
    unseen: Whether a URL in a text is meant to be clicked is a matter of judgement
  - should: A URL is HTTPS outside development
    open: As a capable client, demand https unless the host is local
  - should: Submitted data is validated against the requested schema
    open: Accept with a value of the wrong type, and demand an error or another request
  - must: Elicitations and their state are bound to a verified user, who is the one that opens the URL
    unseen: *attack
  - must: Third-party credentials stay apart from the client's, and a URL elicitation does not stand in for authorization
    unseen: *inside
- page: client/sampling
  rows:
  - must: Tools are offered only to a client with sampling.tools
    checks: [messages.server-requests]
  - should: includeContext is used only with sampling.context
    open: Declare sampling alone, and demand none or no value
  - must: Each message has a role and content
    checks: [messages.server-requests]
  - must: Each tool use is followed by a message of its results and nothing else
    open: As a capable client, demand it of the messages in a request
  - must: Sensitive data is handled with care
    unseen: *inside
  - should: Sampled content is validated, and tool loops are bounded
    unseen: *inside
- page: client/roots
  rows:
  - should: Roots are asked for only if declared
    checks: [capabilities.respected, messages.input-required]
  - should: A change of roots is taken in stride
    in: 2025-11-25
    open: Send notifications/roots/list_changed, and demand that the next request is served
  - should: Work stays within the roots, which are cached and may vanish
    unseen: *inside
- page: server/discover
  in: 2026-07-28
  rows:
  - must: server/discover is served
    checks: [discover.result, lifecycle.offered]
- page: server/tools
  rows:
  - must: A server with tools declares them
    checks: [capabilities.declared]
  - must: Declared tools are listed
    in: 2026-07-28
    checks: [tools.list, pagination.ends]
  - must: The list does not vary by connection, or through other requests
    in: 2026-07-28
    open: &samelist List again as a second client, and demand the same set unless a change was announced
  - should: The order of tools is stable
    in: 2026-07-28
    checks: [tools.order]
  - should: A change of the list is announced, if listChanged is declared
    unseen: &change A client cannot make the list change
  - must: An inputSchema is a valid schema object
    checks: [tools.list, tools.schemas]
  - should: A name is 1 to 128 safe characters
    checks: [tools.names]
  - should: Names are unique
    checks: [tools.unique]
  - should: Names are case-sensitive
    unseen: It takes a call of a tool that the user did not name
  - must: An x-mcp-header is a unique token, on a string, integer or boolean reached through properties
    in: 2026-07-28
    checks: [tools.header-annotations]
  - should: No sensitive parameter has an x-mcp-header
    in: 2026-07-28
    unseen: *meaning
  - should: A server that embeds resources declares resources
    open: Where a result embeds one, demand the capability
  - should: Structured content is repeated as text
    checks: [tools.structured-text]
  - must: Structured content fits the outputSchema
    checks: [tools.structured]
  - must: Inputs are validated
    checks: [tools.validates-input]
  - must: Calls are rate limited
    unseen: *load
  - must: Access is controlled, and outputs are sanitized
    unseen: *attack
- page: server/resources
  rows:
  - must: A server with resources declares them
    checks: [capabilities.declared]
  - must: Declared resources are listed
    in: 2026-07-28
    checks: [resources.list, pagination.ends]
  - must: The list does not vary by connection, or through other requests
    in: 2026-07-28
    open: *samelist
  - should: A change of the list is announced, if listChanged is declared
    unseen: *change
  - should: https is the scheme only of what a client can fetch itself
    unseen: The suite fetches no address that a server names
  - must: Custom URIs follow RFC 3986
    checks: [resources.uris, content.uris]
  - must: A missing resource gets -32602, never empty contents
    in: 2026-07-28
    checks: [resources.not-found]
  - should: A missing resource gets -32002
    in: 2025-11-25
    checks: [resources.not-found-code]
  - should: An internal error gets -32603
    unseen: *internal
  - must: URIs are validated
    checks: [clients.mistyped]
    open: Read a string that is no URI, and demand an error
  - must: Binary data is encoded properly
    checks: [resources.read]
    open: Demand that the base64 decodes, beyond having the right characters
  - should: Access to resources is controlled
    unseen: *attack
  - must: File paths cannot leave their directory
    in: 2026-07-28
    unseen: *attack
- page: server/prompts
  rows:
  - must: A server with prompts declares them
    checks: [capabilities.declared]
  - must: Declared prompts are listed
    in: 2026-07-28
    checks: [prompts.list, pagination.ends]
  - must: The list does not vary by connection, or through other requests
    in: 2026-07-28
    open: *samelist
  - should: A change of the list is announced, if listChanged is declared
    unseen: *change
  - must: Images and audio are base64, with a valid MIME type
    checks: [prompts.get, content.media-types]
    open: Demand that the base64 decodes, beyond having the right characters
  - must: An embedded resource has a valid URI, a MIME type, and text or a blob
    checks: [prompts.get, content.uris]
    open: Demand the MIME type, which the schema leaves optional
  - should: An unknown prompt gets -32602
    checks: [prompts.unknown]
  - should: Arguments are validated, and a missing one gets -32602
    checks: [prompts.missing-argument]
  - should: An internal error gets -32603
    unseen: *internal
  - must: Inputs and outputs are guarded against injection
    unseen: *attack
- page: server/utilities/caching
  in: 2026-07-28
  rows:
  - must: Discovery, lists and reads have cache hints, with a ttlMs of 0 or more
    checks: [caching.hints]
  - must: All pages of a list have one cacheScope
    checks: [caching.scope]
  - must: What is public may be shared, and access control does not rest on cacheScope
    unseen: *meaning
- page: server/utilities/completion
  rows:
  - must: A server that completes declares it
    checks: [completion.declared]
  - should: Without the capability, the method gets -32601
    open: Demand that code of a server that does not declare completions
  - should: An unknown prompt or a missing argument gets -32602
    open: Send both, and demand that code
  - must: Inputs are validated
    open: Send a ref of the wrong type, and demand an error
  - should: Suggestions are relevant, and in that order
    unseen: *taste
  - must: Completions are rate limited
    unseen: *load
  - must: Suggestions disclose nothing sensitive
    unseen: *meaning
- page: server/utilities/logging
  rows:
  - must: A server that logs declares it
    checks: [logging.messages]
  - must: A request without a logLevel gets no log message
    in: 2026-07-28
    checks: [logging.messages]
  - must: A log message stays on the stream of the request that asked for it
    in: 2026-07-28
    open: Ask for logs while a subscription is open, and demand none there
  - should: An unknown level in logging/setLevel gets -32602
    in: 2025-11-25
    checks: [logging.invalid-level]
  - should: An unknown logLevel gets -32602
    in: 2026-07-28
    checks: [logging.invalid-request-level]
  - should: Log messages are rate limited
    unseen: *load
  - should: Log messages have useful data and consistent logger names
    unseen: *taste
  - must: Log messages hold no secret, personal data or dangerous detail
    unseen: *meaning
- page: server/utilities/pagination
  rows:
  - should: Cursors are stable
    checks: [pagination.ends]
  - should: An invalid cursor gets -32602
    checks: [pagination.invalid-cursor]
- page: The tasks extension
  in: extensions
  rows:
  - must: Only a request that declares the extension gets a task
    checks: [messages.result-type]
  - must: A call that needs a task gets -32021 and the extension's name, unless it declares it
    checks: [messages.missing-capability]
    open: Where a plain call fails and the same call as a task works, demand that error
  - must: A task's methods get -32021 unless they declare the extension
    checks: [tasks.negotiated]
    open: Subscribe to a task without it too
  - must: The resultType task goes with a task, and nothing else
    checks: [tasks.created]
  - must: A task can be got as soon as it is announced
    checks: [tasks.get]
  - must: tasks/get has the result, error or requests that the status promises
    checks: [tasks.get, tasks.result, tools.call]
  - must: Only a JSON-RPC error makes a task failed
    checks: [tasks.get]
  - must: A key of inputRequests is used for one request only
    open: Compare the requests under each key across polls
  - must: tasks/update gets an empty result
    checks: [tasks.update]
  - should: Responses that were not asked for are ignored
    open: Send an unknown key, and demand that the task goes on
  - should: Rounds of input_required end before a task is created
    unseen: A task may rightly ask for input later too
  - must: tasks/cancel gets an empty result
    checks: [tasks.cancel]
  - must: tasks/get for an unknown task gets -32602
    checks: [tasks.unknown]
  - should: So do tasks/update and tasks/cancel
    checks: [tasks.unknown-change]
  - must: An internal error gets -32603
    unseen: *internal
  - must: A subscription to a task carries no progress or log message
    open: Subscribe to a task, and judge what comes until it ends
  - should: Errors are informative, and a failed task has a statusMessage that is
    unseen: *taste
  - must: Task ids cannot be guessed
    unseen: *random
  - must: Each request about a task is authorized
    unseen: *second
- page: The MCP Apps extension
  in: extensions
  rows:
  - must: The user interface that a tool names has a ui:// URI, and exists as text or a blob
    checks: [apps.resource]
  - must: Its type is text/html;profile=mcp-app
    checks: [apps.type]
  - must: It is a valid HTML5 document
    open: Run a validator on it
  - must: A tool with a user interface still returns content that means something
    unseen: *taste
  - should: User interfaces are offered only to clients that declare the extension, and others get text
    open: Demand that the bare client's tools name none

# The checks that rest on no such sentence, and what they rest on. A must needs a MUST, or the specification's schema.
others:
  messages.unknown-method-code: {should: The error codes of JSON-RPC 2.0}
  messages.parse-error: {should: The error codes of JSON-RPC 2.0}
  sse.endpoint: {must: A MUST of 2024-11-05}
  sse.origin: {must: A MUST of 2024-11-05}
  sse.endpoint-first: {should: The way in which a client detects HTTP+SSE}
  messages.batch: {must: A MUST of 2025-03-26}
  messages.batch-superseded: {should: A MUST of 2025-03-26 that the next revision withdrew}
  tools.unknown: {should: The list of protocol errors on the page about tools}
  resources.templates: {must: The specification's schema}
  resources.readable: {should: What a list promises}
  resources.subscribe: {should: What the capability promises}
  prompts.available: {should: What a list promises}
  completion.served: {should: What the capability promises}
  completion.result: {must: The specification's schema}
  logging.set-level: {should: What the capability promises}
  stdio.exits-after-handshake: {should: The way in which a client shuts a server down}
  tools.structured-error: {should: What clients do with a result}
  clients.large: {should: What clients send}
  clients.no-message: {should: The error codes of JSON-RPC 2.0}
  clients.other-verbs: {should: What browsers and proxies send}
  clients.come-back: {should: What clients do when a stream drops}
