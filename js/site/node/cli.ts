#!/usr/bin/env node
// `npx hedgerow`.

import { rewrite } from "./rewriter.ts";

const { status, output, errors } = rewrite(({ command }) => command(process.argv.slice(2)));
process.stderr.write(errors);
process.stdout.write(output);
process.exitCode = status;
