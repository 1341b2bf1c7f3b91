// Preloaded into a gateway. Its clock then starts at CLOCK_START, an ISO 8601 time, and runs on from there.
import process from 'node:process';

const realNow = Date.now;
const offset = Date.parse(process.env.CLOCK_START) - realNow();
Date.now = () => realNow() + offset;
