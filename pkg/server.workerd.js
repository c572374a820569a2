import{a as o,b as r,c as t}from"./server.shared.js";import p from"./rewriter.wasm";var s=(e={})=>r(o(e,p),!0),l=(e={})=>t(o(e,p));export{l as middleware,s as protect};
