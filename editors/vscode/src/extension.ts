import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

// By name, not by language: VS Code knows no TOML, and gives some Markdown files languages of their own.
const FILES = "**/{*.md,*.mdc,*.mdx,*.markdown,*.txt,*.toml,*.json,*.jsonc,*.yaml,*.yml,*.rules}";

// Windows looks for a program in the working folder first, so that must not be the workspace.
const OPTIONS = { cwd: homedir() };

let client: LanguageClient | undefined;
let lastRestart: Promise<void> = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("rolelint", { log: true });
  const restart = () => {
    lastRestart = lastRestart.then(() => start(log)).catch((error) => log.error(String(error)));
    return lastRestart;
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("rolelint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("rolelint.path") && restart()),
  );
  return restart();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

async function start(log: vscode.LogOutputChannel): Promise<void> {
  await deactivate();
  const command = vscode.workspace.getConfiguration("rolelint").get<string>("path") || "rolelint";
  try {
    await promisify(execFile)(command, ["--version"], { ...OPTIONS, timeout: 30_000 });
  } catch (error) {
    log.error(String(error));
    void explainMissing();
    return;
  }
  client = new LanguageClient(
    "rolelint",
    { command, args: ["lsp"], options: OPTIONS },
    { documentSelector: [{ scheme: "file", pattern: FILES }], outputChannel: log },
  );
  await client.start();
}

async function explainMissing(): Promise<void> {
  const actions: Record<string, [command: string, ...rest: string[]]> = {
    "Set Path": ["workbench.action.openSettings", "rolelint.path"],
    "Try Again": ["rolelint.restart"],
  };
  const choice = await vscode.window.showErrorMessage(
    'The rolelint program is missing or does not run. Install it with "cargo install --locked --path ." in a clone of ' +
      'rolelint, or set "rolelint.path" to where it is.',
    ...Object.keys(actions),
  );
  if (choice) {
    await vscode.commands.executeCommand(...actions[choice]);
  }
}
