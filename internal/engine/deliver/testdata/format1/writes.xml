<writes>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="0" id="1"><meta section="e4l2zimbra"><a n="cut">2027-01-10</a></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="bernd@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="0" id="1"><meta section="e4l2zimbra"><a n="cut">2027-01-10</a></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><CreateFolderRequest xmlns="urn:zimbraMail" requestId="0"><folder name="Outbox" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="1"><folder name="Deleted Items" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="2"><folder name="Junk E-mail" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="3"><folder name="Notes" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="4"><folder name="Journal" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="5"><folder name="Team" l="1" view="message" f="i*"/></CreateFolderRequest></BatchRequest></write>
<write account="bernd@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><CreateFolderRequest xmlns="urn:zimbraMail" requestId="0"><folder name="Outbox" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="1"><folder name="Deleted Items" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="2"><folder name="Junk E-mail" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="3"><folder name="Notes" l="1" view="message" f="i*"/></CreateFolderRequest><CreateFolderRequest xmlns="urn:zimbraMail" requestId="4"><folder name="Journal" l="1" view="message" f="i*"/></CreateFolderRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><CreateTagRequest xmlns="urn:zimbraMail" requestId="0"><tag name="Red"/></CreateTagRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetAppointmentRequest xmlns="urn:zimbraMail" requestId="0" l="10" noNextAlarm="1"><default ptst="AC"><m><content><![CDATA[Subject: appointment
Date: Mon, 01 May 2006 10:00:00 +0000
MIME-Version: 1.0
Content-Type: multipart/alternative;
 boundary="=_e4l_j2ekfpaj5srlgagpsshn426h_01_"

--=_e4l_j2ekfpaj5srlgagpsshn426h_01_
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: base64

R3LDvMOfZQ==

--=_e4l_j2ekfpaj5srlgagpsshn426h_01_
Content-Type: text/calendar; charset="utf-8"; method="PUBLISH"
Content-Transfer-Encoding: base64

QkVHSU46VkNBTEVOREFSDQpWRVJTSU9OOjIuMA0KUFJPRElEOi0vL2U0bDJ6aW1icmEvL0VODQpN
RVRIT0Q6UFVCTElTSA0KQkVHSU46VlRJTUVaT05FDQpUWklEOkV1cm9wZS9CZXJsaW4gKHJ1bGUg
YjU5NDQwNDIpDQpCRUdJTjpTVEFOREFSRA0KRFRTVEFSVDoxOTcwMTAyNVQwMzAwMDANClJSVUxF
OkZSRVE9WUVBUkxZO0JZTU9OVEg9MTA7QllEQVk9LTFTVQ0KVFpPRkZTRVRGUk9NOiswMjAwDQpU
Wk9GRlNFVFRPOiswMTAwDQpFTkQ6U1RBTkRBUkQNCkJFR0lOOkRBWUxJR0hUDQpEVFNUQVJUOjE5
NzAwMzI5VDAyMDAwMA0KUlJVTEU6RlJFUT1ZRUFSTFk7QllNT05USD0zO0JZREFZPS0xU1UNClRa
T0ZGU0VURlJPTTorMDEwMA0KVFpPRkZTRVRUTzorMDIwMA0KRU5EOkRBWUxJR0hUDQpFTkQ6VlRJ
TUVaT05FDQpCRUdJTjpWRVZFTlQNClVJRDpqMmVrZnBhajVzcmxnYWdwc3NobjQyNmhAZTRsMnpp
bWJyYQ0KRFRTVEFNUDoyMDA2MDUwMVQxMDAwMDBaDQpTRVFVRU5DRTowDQpEVFNUQVJUO1RaSUQ9
RXVyb3BlL0JlcmxpbiAocnVsZSBiNTk0NDA0Mik6MjAwNjA1MDJUMTEwMDAwDQpEVEVORDtUWklE
PUV1cm9wZS9CZXJsaW4gKHJ1bGUgYjU5NDQwNDIpOjIwMDYwNTAyVDEyMDAwMA0KU1VNTUFSWTph
cHBvaW50bWVudA0KREVTQ1JJUFRJT046R3LDvMOfZQ0KQ0xBU1M6UFVCTElDDQpQUklPUklUWTow
DQpTVEFUVVM6Q09ORklSTUVEDQpUUkFOU1A6T1BBUVVFDQpYLU1JQ1JPU09GVC1DRE8tQlVTWVNU
QVRVUzpCVVNZDQpYLU1JQ1JPU09GVC1DRE8tSU5URU5ERURTVEFUVVM6QlVTWQ0KWC1FNEwtS0VZ
OmU0bDEuajJla2ZwYWo1c3JsZ2FncHNzaG40MjZoLnVvN3ltaTRrLnlpZ240Z29lcHkxLi5qYnps
enVid2V3M3R0DQogb21yDQpFTkQ6VkVWRU5UDQpFTkQ6VkNBTEVOREFSDQo=

--=_e4l_j2ekfpaj5srlgagpsshn426h_01_--
]]></content></m></default></SetAppointmentRequest><AddMsgRequest xmlns="urn:zimbraMail" requestId="1"><m l="262" tn="Red" d="1146477600000" noICal="1"><content><![CDATA[X-E4L-Key: e4l1.vhyexwtnabveiwzl57dcfuhl.uo7ymi4k.yign4goepy1..
Date: Mon, 01 May 2006 12:00:00 +0200
From: "Unknown" <unknown@unresolved.invalid>
Subject: mail
Message-ID: <vhyexwtnabveiwzl57dcfuhl@e4l2zimbra.invalid>
Keywords: Red
MIME-Version: 1.0
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: base64

R3LDvMOfZQ==
]]></content></m></AddMsgRequest><AddMsgRequest xmlns="urn:zimbraMail" requestId="2"><m l="6" f="d" d="1146477600000" noICal="1"><content><![CDATA[X-E4L-Key: e4l1.polszxlmdcfdth5bq5dpqn4a.uo7ymi4k.yign4goepy1..cw32njc3b4xovmdq
Date: Mon, 01 May 2006 12:00:00 +0200
From: <anna@example.org>
Subject: draft
Message-ID: <polszxlmdcfdth5bq5dpqn4a@e4l2zimbra.invalid>
MIME-Version: 1.0
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: base64

R3LDvMOfZQ==
]]></content></m></AddMsgRequest><CreateContactRequest xmlns="urn:zimbraMail" requestId="3"><cn l="7"><a n="fullName">Kim</a><a n="fileAs">8:Kim</a><a n="notes">Grüße</a><a n="vcardUID">e4l1.fmiak642mzk52cnibdcvdb7k.uo7ymi4k.yign4goepy1..uczrozwbqow6qlig</a></cn></CreateContactRequest><SetTaskRequest xmlns="urn:zimbraMail" requestId="4" l="15"><default ptst="AC"><m><content><![CDATA[Subject: task
Date: Mon, 01 May 2006 10:00:00 +0000
MIME-Version: 1.0
Content-Type: multipart/alternative;
 boundary="=_e4l_ucfdtmwhsqf735apkuweugg4_01_"

--=_e4l_ucfdtmwhsqf735apkuweugg4_01_
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: base64

R3LDvMOfZQ==

--=_e4l_ucfdtmwhsqf735apkuweugg4_01_
Content-Type: text/calendar; charset="utf-8"; method="PUBLISH"
Content-Transfer-Encoding: base64

QkVHSU46VkNBTEVOREFSDQpWRVJTSU9OOjIuMA0KUFJPRElEOi0vL2U0bDJ6aW1icmEvL0VODQpN
RVRIT0Q6UFVCTElTSA0KQkVHSU46VlRPRE8NClVJRDp1Y2ZkdG13aHNxZjczNWFwa3V3ZXVnZzRA
ZTRsMnppbWJyYQ0KRFRTVEFNUDoyMDA2MDUwMVQxMDAwMDBaDQpTRVFVRU5DRTowDQpTVU1NQVJZ
OnRhc2sNCkRFU0NSSVBUSU9OOkdyw7zDn2UNCkNMQVNTOlBVQkxJQw0KUFJJT1JJVFk6MA0KU1RB
VFVTOk5FRURTLUFDVElPTg0KUEVSQ0VOVC1DT01QTEVURTowDQpYLUU0TC1LRVk6ZTRsMS51Y2Zk
dG13aHNxZjczNWFwa3V3ZXVnZzQudW83eW1pNGsueWlnbjRnb2VweTEuLmlieXh4dXNydml5NW4N
CiBpdm0NCkVORDpWVE9ETw0KRU5EOlZDQUxFTkRBUg0K

--=_e4l_ucfdtmwhsqf735apkuweugg4_01_--
]]></content></m></default></SetTaskRequest><AddMsgRequest xmlns="urn:zimbraMail" requestId="5"><m l="260" d="1146477600000" noICal="1"><content><![CDATA[X-E4L-Key: e4l1.zxlc2qkktxh2mfko3llxwceb.uo7ymi4k.yign4goepy1..6ruqpncolhwxctzo
Date: Mon, 01 May 2006 12:00:00 +0200
From: <anna@example.org>
Subject: note
Message-ID: <zxlc2qkktxh2mfko3llxwceb@e4l2zimbra.invalid>
X-Outlook-Message-Class: IPM.StickyNote
MIME-Version: 1.0
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: base64

R3LDvMOfZQ==
]]></content></m></AddMsgRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="6" id="1"><meta section="e4l2zimbra-1"><a n="attempt">yign4goepy1</a></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="0" id="267"><meta section="e4l2zimbra"><a n="stamp">e4l1.polszxlmdcfdth5bq5dpqn4a.uo7ymi4k.yign4goepy1..cw32njc3b4xovmdq</a></meta></SetCustomMetadataRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="1" id="268"><meta section="e4l2zimbra"><a n="stamp">e4l1.fmiak642mzk52cnibdcvdb7k.uo7ymi4k.yign4goepy1..uczrozwbqow6qlig</a></meta></SetCustomMetadataRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="2" id="270"><meta section="e4l2zimbra"><a n="stamp">e4l1.ucfdtmwhsqf735apkuweugg4.uo7ymi4k.yign4goepy1..ibyxxusrviy5nivm</a></meta></SetCustomMetadataRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="3" id="265"><meta section="e4l2zimbra"><a n="stamp">e4l1.j2ekfpaj5srlgagpsshn426h.uo7ymi4k.yign4goepy1..jbzlzubwew3ttomr</a></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="0" id="1"><meta section="e4l2zimbra-at-1"><a n="number">1</a></meta></SetCustomMetadataRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="1" id="1"><meta section="e4l2zimbra-at"><a n="number">1</a></meta></SetCustomMetadataRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="2" id="1"><meta section="e4l2zimbra-at--1"></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="0" id="1"><meta section="e4l2zimbra-1"></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="0" id="262"><meta section="e4l2zimbra-grants"><a n="bbbbbbbb-bbbb-4bbb-bbbb-bbbbbbbbbbbb">r bernd@example.org</a></meta></SetCustomMetadataRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><FolderActionRequest xmlns="urn:zimbraMail" requestId="0"><action op="update" id="262"><acl><grant gt="usr" zid="bbbbbbbb-bbbb-4bbb-bbbb-bbbbbbbbbbbb" perm="r"/></acl></action></FolderActionRequest></BatchRequest></write>
<write account="bernd@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><CreateMountpointRequest xmlns="urn:zimbraMail" requestId="0"><link l="1" name="anna - Team" view="message" zid="aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa" rid="262"/></CreateMountpointRequest></BatchRequest></write>
<write account="anna@example.org"><BatchRequest xmlns="urn:zimbra" onerror="continue"><AddMsgRequest xmlns="urn:zimbraMail" requestId="0"><m l="2" d="1146477600000" noICal="1"><content><![CDATA[X-E4L-Key: e4l1.tyhcm5q6mfkavqp3y7q54wny.uo7ymi4k.n6pgfej7or1..
Date: Mon, 01 May 2006 12:00:00 +0200
From: "Unknown" <unknown@unresolved.invalid>
Subject: in doubt
Message-ID: <tyhcm5q6mfkavqp3y7q54wny@e4l2zimbra.invalid>
MIME-Version: 1.0
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: base64

R3LDvMOfZQ==
]]></content></m></AddMsgRequest><SetCustomMetadataRequest xmlns="urn:zimbraMail" requestId="1" id="1"><meta section="e4l2zimbra-1"><a n="attempt">n6pgfej7or1</a></meta></SetCustomMetadataRequest></BatchRequest></write>
</writes>
