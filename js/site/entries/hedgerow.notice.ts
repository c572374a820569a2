// The script tag, without the veil and beacons.

import { protectByTag } from "../page/protect.ts";

protectByTag();
