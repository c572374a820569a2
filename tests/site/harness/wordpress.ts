// A real WordPress on MariaDB and PHP's own server, in a scratch folder. It reaches no other host.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { folderWith, freePort } from "../../harness/server.ts";
import { startOn } from "./front.ts";

const PHP = process.env.PHP ?? "php";
export const PASSWORD = "hazel and hawthorn";

export interface WordPress {
  origin: string;
  /** Runs PHP with WordPress loaded, and returns what it prints. */
  run(code: string): string;
  close(): Promise<void>;
}

export async function startWordPress(): Promise<WordPress> {
  const folder = folderWith();
  const [site, data] = [join(folder, "site"), `--datadir=${join(folder, "data")}`];
  const source = process.env.WORDPRESS ?? "/usr/share/wordpress";
  // Debian links shared libraries in, and some that it only suggests.
  cpSync(source, site, { recursive: true, dereference: true, filter: existsSync });

  const own = ["--no-defaults", data, `--user=${userInfo().username}`, "--innodb-log-file-size=8M"];
  execFileSync(process.env.MARIADB ?? "mariadb-install-db", own, { stdio: "pipe" });
  const port = await freePort();
  const address = [
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${join(folder, "socket")}`,
  ];
  const database = await startOn(port, "mariadbd", [...own, ...address, "--skip-grant-tables"]);

  const settings = {
    ...{ DB_NAME: "test", DB_USER: "test", DB_PASSWORD: "", DB_HOST: `127.0.0.1:${port}` },
    ...{ WP_HTTP_BLOCK_EXTERNAL: true, DISABLE_WP_CRON: true, AUTOMATIC_UPDATER_DISABLED: true },
  };
  const defined = Object.entries(settings).map(
    ([name, value]) => `define("${name}", ${JSON.stringify(value)});`,
  );
  writeFileSync(
    join(site, "wp-config.php"),
    `<?php ${defined.join("\n")}
    define("WP_HOME", "http://" . ($_SERVER["HTTP_HOST"] ?? "127.0.0.1:1"));
    define("WP_SITEURL", WP_HOME);
    $table_prefix = "wp_";
    require_once ABSPATH . "wp-settings.php";`,
  );
  const quiet = ["-d", "sendmail_path=true", "-d", "display_errors=stderr"];
  const php = (code: string): string =>
    execFileSync(PHP, [...quiet, "-r", code], { cwd: site, encoding: "utf8", stdio: "pipe" });
  php(`define("WP_INSTALLING", true); require "wp-load.php"; require "wp-admin/includes/upgrade.php";
    wp_install("Hedge layers", "owner", "owner@site.invalid", true, "", "${PASSWORD}");
    update_option("show_avatars", 0); update_option("comment_previously_approved", 0);`);

  const web = await freePort();
  const server = await startOn(web, PHP, [...quiet, "-S", `127.0.0.1:${web}`, "-t", site]);
  return {
    origin: server.origin,
    run: (code) => php(`require "wp-load.php"; ${code}`),
    close: async () => void (await Promise.all([server.close(), database.close()])),
  };
}
