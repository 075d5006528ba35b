// Pagefront: a release's files are stored without the public URL's path.
function handler(event) {
  event.request.uri = event.request.uri.slice(__BASE__.length);
  return event.request;
}
