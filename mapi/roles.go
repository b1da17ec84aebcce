package mapi

import (
	"iter"
	"slices"
	"strings"

	"e4l2zimbra/mapi/pid"
)

// SpecialFolder says where a role's entry id is kept, and what Outlook calls the folder.
type SpecialFolder struct {
	Role     Role
	property pid.ID
	index    int
	class    string // empty for mail
	names    string
}

// Suits reports whether a folder's class allows the role.
func (s SpecialFolder) Suits(folder Folder) bool {
	if s.class == "" {
		return folder.HoldsMail()
	}
	return !strings.HasPrefix(folder.Class, "IPF.") || strings.HasPrefix(folder.Class, s.class)
}

// RoleFinder marks the special folders of one store. The first folder to get a role keeps it.
type RoleFinder struct {
	folders []Folder
	byID    map[string]int
	taken   map[Role]string
}

// NewRoleFinder will change the folders in place.
func NewRoleFinder(folders []Folder) *RoleFinder {
	f := &RoleFinder{folders: folders, byID: map[string]int{}, taken: map[Role]string{}}
	for i, folder := range folders {
		f.byID[folder.ID] = i
	}
	return f
}

// Has reports whether there is such a folder.
func (f *RoleFinder) Has(id string) bool {
	_, listed := f.byID[id]
	return listed
}

// Holder gives the id of the folder that has a role, or none.
func (f *RoleFinder) Holder(role Role) string { return f.taken[role] }

// IsComplete reports whether every role has its folder.
func (f *RoleFinder) IsComplete() bool { return len(f.taken) == len(specialFolders) }

// Assign gives a folder a role, unless either is taken.
func (f *RoleFinder) Assign(role Role, id string) bool {
	if !f.Has(id) || f.taken[role] != "" || f.folders[f.byID[id]].Role != "" {
		return false
	}
	f.folders[f.byID[id]].Role = role
	f.taken[role] = id
	return true
}

// EntryIDs gives the entry ids that a store or a folder has for the roles that are not taken.
func (f *RoleFinder) EntryIDs(props Props) iter.Seq2[SpecialFolder, []byte] {
	return func(yield func(SpecialFolder, []byte) bool) {
		for _, special := range specialFolders {
			values := props.BytesList(special.property)
			if special.index < len(values) && len(values[special.index]) > 0 && f.taken[special.Role] == "" && !yield(special, values[special.index]) {
				return
			}
		}
	}
}

// AssignByName gives these roles, or with none named all, to the top folders that Outlook would call so.
func (f *RoleFinder) AssignByName(roles ...Role) {
	for _, special := range specialFolders {
		if len(roles) > 0 && !slices.Contains(roles, special.Role) {
			continue
		}
		for name := range strings.SplitSeq(special.names, "|") {
			for i, folder := range f.folders {
				if folder.ParentID == "" && strings.EqualFold(folder.Name, name) && special.Suits(folder) && f.Assign(special.Role, folder.ID) {
					f.folders[i].Findings.Add(RoleByName, "%s", special.Role)
				}
			}
		}
	}
}

//nolint:misspell // the names are in many languages
var specialFolders = []SpecialFolder{
	{RoleInbox, pid.ID{}, 0, "", "Inbox|Posteingang|Boîte de réception|Postvak IN|Bandeja de entrada|Posta in arrivo|Caixa de Entrada|A Receber|" +
		"Inkorgen|Indbakke|Innboks|Saapuneet|Skrzynka odbiorcza|Doručená pošta|Beérkezett üzenetek|Входящие|Gelen Kutusu|Εισερχόμενα|受信トレイ|收件箱|收件匣|받은 편지함"},
	{RoleOutbox, pid.OutboxEntryID, 0, "", "Outbox|Postausgang|Boîte d'envoi|Postvak UIT|Bandeja de salida|Posta in uscita|Caixa de Saída|A Enviar|" +
		"Utkorgen|Udbakke|Utboks|Lähtevät|Skrzynka nadawcza|Pošta k odeslání|Postázandó üzenetek|Исходящие|Giden Kutusu|Εξερχόμενα|送信トレイ|发件箱|寄件匣|보낼 편지함"},
	{RoleSent, pid.SentMailEntryID, 0, "", "Sent Items|Gesendete Objekte|Gesendete Elemente|Éléments envoyés|Verzonden items|Elementos enviados|Posta inviata|" +
		"Itens Enviados|Skickat|Sendt post|Sendte elementer|Lähetetyt|Elementy wysłane|Odeslaná pošta|Elküldött elemek|Отправленные|Gönderilmiş Öğeler|" +
		"Απεσταλμένα|送信済みアイテム|已发送邮件|寄件備份|보낸 편지함"},
	{RoleDeleted, pid.WastebasketEntryID, 0, "", "Deleted Items|Gelöschte Objekte|Gelöschte Elemente|Éléments supprimés|Verwijderde items|Elementos eliminados|" +
		"Posta eliminata|Itens Excluídos|Itens Eliminados|Borttaget|Slettet post|Slettede elementer|Poistetut|Elementy usunięte|Odstraněná pošta|Törölt elemek|" +
		"Удаленные|Silinmiş Öğeler|Διαγραμμένα|削除済みアイテム|已删除邮件|刪除的郵件|지운 편지함"},
	{RoleDrafts, pid.DraftsEntryID, 0, "", "Drafts|Entwürfe|Brouillons|Concepten|Borrador|Borradores|Bozze|Rascunhos|Utkast|Kladder|Kladd|Luonnokset|" +
		"Kopie robocze|Wersje robocze|Koncepty|Piszkozatok|Черновики|Taslaklar|Πρόχειρα|下書き|草稿|임시 보관함"},
	{RoleJunk, pid.AdditionalEntryIDs, 4, "", "Junk E-mail|Junk Email|Junk-E-Mail|Courrier indésirable|Ongewenste e-mail|Correo electrónico no deseado|" +
		"Correo no deseado|Posta indesiderata|Lixo Eletrônico|Skräppost|Uønsket e-mail|Søppelpost|Roskaposti|Wiadomości-śmieci|Nevyžádaná pošta|Levélszemét|" +
		"Нежелательная почта|Önemsiz E-posta|迷惑メール|垃圾邮件|垃圾郵件|정크 메일"},
	{RoleCalendar, pid.CalendarEntryID, 0, "IPF.Appointment", "Calendar|Kalender|Calendrier|Agenda|Calendario|Calendário|Kalenteri|Kalendarz|Kalendář|Naptár|" +
		"Календарь|Takvim|Ημερολόγιο|予定表|日历|行事曆|일정"},
	{RoleContacts, pid.ContactsEntryID, 0, "IPF.Contact", "Contacts|Kontakte|Contactpersonen|Contactos|Contatti|Contatos|Kontakter|Kontaktpersoner|Yhteystiedot|" +
		"Kontakty|Névjegyalbum|Контакты|Kişiler|Επαφές|連絡先|联系人|連絡人|연락처"},
	{RoleTasks, pid.TasksEntryID, 0, "IPF.Task", "Tasks|Aufgaben|Tâches|Taken|Tareas|Attività|Tarefas|Uppgifter|Opgaver|Oppgaver|Tehtävät|Zadania|Úkoly|" +
		"Feladatok|Задачи|Görevler|Εργασίες|仕事|タスク|任务|工作|작업"},
	{RoleNotes, pid.NotesEntryID, 0, "IPF.StickyNote", "Notes|Notizen|Notities|Notas|Note|Anotações|Anteckningar|Noter|Notater|Muistilaput|Notatki|Poznámky|" +
		"Feljegyzések|Заметки|Notlar|Σημειώσεις|メモ|便笺|記事|메모"},
	{RoleJournal, pid.JournalEntryID, 0, "IPF.Journal", "Journal|Logboek|Diario|Diário|Logg|Päivyri|Dziennik|Deník|Napló|Дневник|Günlük|履歴|日记|日誌|업무 일지"},
}
