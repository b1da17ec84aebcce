package swapsim

import (
	"net/http"
	"strconv"
)

// fail answers with an exception of the server's own code, in the form's style.
func (r *response) fail(operation, exception, message string) {
	switch {
	case r.form.ErrorInMessage:
		r.result.message = message
	case r.form.Faults != FaultAsResult:
		r.exception(operation, "server:"+exception+"\n"+message, r.form.Faults == FaultInHeader)
		return
	case r.form.Success == "1":
		r.result = result{message, "0"}
	default:
		r.result = result{message, "1"}
	}
	r.begin(operation)
	r.end(operation)
}

func (r *response) notFound(operation, what, id string) {
	r.fail(operation, "NotFound", "no such "+what+": "+id)
}

func (r *response) exception(operation, cause string, inHeader bool) {
	detail := "<ZSI:FaultDetail><ZSI:string>" + string(appendEscaped(nil, cause)) + "</ZSI:string><ZSI:trace>" +
		"server.py:5:" + operation + "\nserver.py:3:soap_" + operation + "</ZSI:trace></ZSI:FaultDetail>"
	if inHeader {
		r.fault("<ZSI:detail>"+detail+"</ZSI:detail>", "Server", "Processing Failure", "")
	} else {
		r.fault("", "Server", "Processing Failure", "<detail>"+detail+"</detail>")
	}
}

// unparseable refuses a request as ZSI does, with its cause as escaped XML.
func (r *response) unparseable(cause string) {
	name := r.generatedName()
	detail := "<ZSI:ParseFaultDetail>\n<ZSI:string>" + cause + "</ZSI:string>\n<ZSI:trace>None</ZSI:trace>\n</ZSI:ParseFaultDetail>\n"
	r.fault("", "Client", "Unparseable message", "<detail><"+name+">"+string(appendEscaped(nil, detail))+"</"+name+"></detail>")
}

func (r *response) fault(header, code, text, detail string) {
	r.put(envelopeStart, "<SOAP-ENV:Header>", header, "</SOAP-ENV:Header><SOAP-ENV:Body><SOAP-ENV:Fault>",
		"<faultcode>SOAP-ENV:", code, "</faultcode><faultstring>", text, "</faultstring>", detail,
		"</SOAP-ENV:Fault>", envelopeEnd)
	if r.form.FaultsOK || r.failure.Do == FaultWithOK {
		r.finish(http.StatusOK)
	} else {
		r.finish(http.StatusInternalServerError)
	}
}

// page answers as Apache or mod_python do, with HTML.
func (r *response) page(status int, title string) {
	r.http.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
	r.put("<!DOCTYPE HTML PUBLIC \"-//IETF//DTD HTML 2.0//EN\">\n<html><head>\n<title>", title,
		"</title>\n</head><body>\n<h1>", title, "</h1>\n</body></html>\n")
	r.finish(status)
}

func (r *response) statusPage(status int) {
	r.page(status, strconv.Itoa(status)+" "+http.StatusText(status))
}
