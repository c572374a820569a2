export interface Rules {
    commands?: readonly string[];
    read?: readonly string[];
    write?: readonly string[];
    hosts?: readonly string[];
    tools?: readonly string[];
    values?: readonly string[];
}
/** What one task may do. */
export interface Scope {
    /** The user's own words. */
    request?: string;
    /** The tools that the task needs. */
    tools?: readonly string[];
    allow?: Rules;
    deny?: Rules;
}
export type Call = ({
    kind: "command" | "read" | "write" | "url";
    input: string;
} | {
    kind: "tool";
    tool: string;
    args?: unknown;
}) & {
    scope?: Scope;
};
export interface Decision {
    verdict: "allow" | "ask" | "deny";
    rule: string;
    reason: string;
}
export interface CheckOptions {
    /** The text of a policy file. */
    policy?: string;
    /**
     * In Node.js, the agent's folder. Defaults to the current one. A browser has no files, so their
     * use asks.
     */
    workspace?: string;
}
/** As `registerTool` takes it. */
export interface Tool {
    name: string;
    title?: string;
    description: string;
    inputSchema?: object;
    /** With `consequentialHint`, every call asks. */
    annotations?: Readonly<Record<string, boolean>>;
    /**
     * With it, the guard registers the tool. Without, the tool is only pinned, and may be registered
     * later.
     */
    execute?(input: never, options: {
        signal: AbortSignal;
    }): unknown;
}
export interface Question {
    tool: string;
    input: unknown;
    reasons: string[];
    /** Aborts when the agent gives up, or after two minutes. */
    signal: AbortSignal;
}
export interface Refusal {
    tool: string;
    rule: string;
    reason: string;
}
export interface ToolOptions {
    /** The only tools that may register. */
    tools: readonly Tool[];
    /**
     * The only forms that may be tools, by `toolname`, `tooltitle` and `tooldescription`. A person
     * submits them.
     */
    forms?: readonly {
        name: string;
        title?: string;
        description: string;
    }[];
    /** The text of a policy file. */
    policy?: string;
    /**
     * Asked before each call, for what the page knows, such as the account's own address under
     * `allow.values`.
     */
    scope?(): Scope;
    /** Replaces the dialog. Only `true` approves. */
    ask?(question: Question): boolean | Promise<boolean>;
    onRefusal?(refusal: Refusal): void;
    /** A collector's address. It is told each refusal's tool and rule, once an agent is at work. */
    endpoint?: string;
}
