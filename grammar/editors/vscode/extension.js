const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("kwdsl").get("command");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "kw" }));
  client = new LanguageClient("kwdsl", "kwdsl", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
