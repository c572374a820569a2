#!/usr/bin/env node
// `npx hedgerow`.

import { rewrite } from "./rewriter.ts";

const { status, output, errors } = rewrite(({ command }) => command(process.argv.slice(2)));
// The reader may have gone, as `head` does.
process.stdout.on("error", () => {});
process.stderr.write(errors);
process.stdout.write(output);
process.exitCode = status;
