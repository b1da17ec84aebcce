package testrig

import "net/http/httptest"

// AddHost starts a further mailbox server, and gives its URL.
func (r *Rig) AddHost() string {
	server := httptest.NewUnstartedServer(nil)
	url := "http://" + server.Listener.Addr().String()
	server.Config.Handler = r.Zimbra.Host(url)
	server.Start()
	r.t.Cleanup(server.Close)
	r.t.Cleanup(server.CloseClientConnections)
	return url
}
