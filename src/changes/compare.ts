export { compare } from './combine';
