// MCP clients try a POST at /, /sse and /register. Origin access control would refuse it with 403,
// which they take for a demand to sign in. So it is answered here.
function handler(event) {
  const request = event.request;
  if (["GET", "HEAD", "OPTIONS"].includes(request.method)) return request;
  return {
    statusCode: 404,
    statusDescription: "Not Found",
    headers: {
      "content-type": { value: "text/plain; charset=utf-8" },
      "access-control-allow-origin": { value: "*" },
    },
    body: { encoding: "text", data: "The MCP endpoint is " + __ENDPOINT__ + ".\n" },
  };
}
