export { checkStartsTurn, readClientEvent, steeringRefusal } from './client-event';
export { readTurnOutput, roleOfEvent, socketErrorEvent, withPreviousId, type EventRole } from './server-events';
export { SocketTurn, withOutput, type KeptTurn } from './socket-turn';
export { warmUpEvents } from './warm-up';
