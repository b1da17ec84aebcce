# e4l2zimbra's configuration. Copy this file to config.yaml, make it readable by
# you alone (chmod 600), and fill it in. docs/configuration.md has the details.
#
# Paths are relative to this file. An environment variable can replace any key but
# the overrides. For example, E4L2ZIMBRA_SOURCE_PASSWORD sets source.password.
# A key that is commented out is optional, and shows its default or an example.

# The Exchange4Linux server. It is only ever read. If the mailbox list has only
# files, leave out all but timezone and codepage.
source:
  # The URL or the path of the server's WSDL.
  wsdl: https://e4l.example.org/Groupware.wsdl
  # Replaces the server address that the WSDL names.
  # url: https://e4l.example.org:8080/
  # A login that may read every store. Not needed where each row of the mailbox
  # list has a source_password.
  username: manager
  password: 'change me'
  # The users' time zone, for items that name none and for the filter's dates.
  timezone: Europe/Berlin
  # The Windows code page of old text that names none.
  # codepage: 1252
  # The most calls at once. Fewer are made while the server is slow.
  # max_connections: 64
  # Certificates to trust beside the system's, in PEM form.
  # ca_file: e4l-ca.pem
  # Trusts this one certificate instead, and allows old TLS. check prints it.
  # fingerprint: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
  # Corrects what was learnt about the server's answers. check prints it ready to paste.
  # dialect: {http: 1.0}
  # Lets passwords and mail cross the network unencrypted.
  # allow_plain_http: false

# The Zimbra server. export, inspect and migrate --dry-run work without it.
target:
  url: https://zimbra.example.org:7071
  username: admin@example.org
  password: 'change me'
  # With no admin login, as on hosted Zimbra: set url to the web client's address
  # and give the domain's preauth key, or a target_password in each row of the list.
  # preauth_key: 'change me'
  # With no mailbox list, each user of the source goes to user@domain.
  domain: example.org
  # How long to wait for a write that Zimbra has begun but not confirmed.
  # settle_time: 10s
  # ca_file: zimbra-ca.pem
  # allow_plain_http: false

# A CSV file with the columns source and target, and optionally source_password,
# target_password, name, aliases, kinds and into. The source PUB:: is the public
# folders, and one that ends in .pst or .ost is a file, relative to the list. With
# into, a source goes below that folder, so that several can share an account:
#   source,target,into
#   anna,anna@example.org,
#   pst/anna-2004.pst,anna@example.org,Archive 2004
#   edgar,anna@example.org,Former staff/Edgar
# mailboxes: users.csv

# Mailboxes of the old server that stay behind on purpose.
# exclude: [manager, 'PUB::']

# The folder for the checkpoint, the log and the reports. Keep it until the
# migration is over.
state: ./e4l2zimbra-state

# What to move. By default, everything.
filter:
  # Folder paths, in any letter case. Each takes its subfolders with it. A special
  # folder's English name matches it in any language.
  # folders: [Inbox, Calendar]
  # exclude_folders: [Inbox/Newsletters]
  # Any of mail, contact, distlist, appointment, task, note, journal, other.
  # kinds: [contact, distlist, appointment, task]
  # The first and the last day of mail to take.
  # since: 2015-01-01
  # until: 2024-12-31

# These limits apply to the whole run. 0 means no limit.
limits:
  # items_per_second: 0
  # bytes_per_second: 20MiB
  # The run stops after this many failures.
  # max_failures: 0
  # How many mailboxes move side by side; at least 1.
  # parallel_mailboxes: 8

# Changes to the default mapping. The report names a rule that matches nothing.
overrides:
  # A source folder's path, and its path in Zimbra.
  # folders:
  #   - {from: Deleted Items, to: Trash}
  # An old address, user, group, X.500 name or domain, and the new one.
  # addresses:
  #   - {from: sales, to: sales@example.org}
  #   - {from: '@old.example.org', to: '@example.org'}
  # A contact property as the dry run names it, and a Zimbra contact attribute.
  # contact_fields:
  #   - {from: Customer number, to: custom1}
